#include "io/platform.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <thread>
#include <vector>

#include "base/sizes.hpp"

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)

#include <linux/limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

namespace arc::detail::platform {
namespace {

std::string path_in_proc(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace

int open_pipe(std::array<int, 2>& ends) {
  return ::pipe2(ends.data(), O_CLOEXEC);
}

void enlarge_pipe(int descriptor) {
  const int present = ::fcntl(descriptor, F_GETPIPE_SZ);
  if (present < 0) return;
  for (int size = MiB; size > present; size /= 2) {
    if (::fcntl(descriptor, F_SETPIPE_SZ, size) >= 0) return;
  }
}

ssize_t read_without_waiting(int descriptor, MutableBytes out) {
  const iovec piece{out.data(), out.size()};
  return ::preadv2(descriptor, &piece, 1, -1, RWF_NOWAIT);
}

int open_unlistable_directory(const char* path) {
  return ::open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int open_unnamed_file(int directory, mode_t mode) {
  // Without /proc the file could never be given a name.
  if (::access(path_in_proc(directory).c_str(), F_OK) != 0) return -1;
  return ::openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

int link_unnamed_file(int descriptor, int directory, const char* name) {
  return ::linkat(AT_FDCWD, path_in_proc(descriptor).c_str(), directory, name, AT_SYMLINK_FOLLOW);
}

int rename_without_replacing(int directory, const char* from, const char* to) {
  return ::renameat2(directory, from, directory, to, RENAME_NOREPLACE);
}

int copy_access_list(const char* path, int descriptor) {
  const char* const attribute = "system.posix_acl_access";
  const auto has_none = [] { return errno == ENODATA || errno == ENOTSUP; };
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(path, attribute, list.data(), list.size());
  if (size >= 0) return ::fsetxattr(descriptor, attribute, list.data(), size, 0);
  return has_none() && (::fremovexattr(descriptor, attribute) == 0 || has_none()) ? 0 : -1;
}

void start_write_back(int descriptor, Range range) {
  // A flag that waits would use up the report of a write error, which fsync must see.
  ::sync_file_range(descriptor, static_cast<off_t>(range.offset), static_cast<off_t>(range.length),
                    SYNC_FILE_RANGE_WRITE);
}

bool bypass_page_cache(int descriptor, bool bypass) {
  const int flags = ::fcntl(descriptor, F_GETFL);
  return flags >= 0 &&
         ::fcntl(descriptor, F_SETFL, bypass ? flags | O_DIRECT : flags & ~O_DIRECT) == 0;
}

bool gains_by_direct_writes(int descriptor) {
  struct statfs filesystem = {};
  return ::fstatfs(descriptor, &filesystem) == 0 &&
         (filesystem.f_type == EXT4_SUPER_MAGIC || filesystem.f_type == XFS_SUPER_MAGIC);
}

int extend_file(int descriptor, Range range) {
  return ::fallocate(descriptor, 0, static_cast<off_t>(range.offset),
                     static_cast<off_t>(range.length));
}

void prefer_huge_pages(MutableBytes memory) {
  ::madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
}

int open_scratch_file() {
  return ::memfd_create("arc", MFD_CLOEXEC);
}

unsigned allowed_processors() {
  std::array<cpu_set_t, 8> sets{};  // one holds 1,024 processors, and Linux allows 8,192
  if (::sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 0;
  return CPU_COUNT_S(sizeof sets, sets.data());
}

}  // namespace arc::detail::platform

#else

namespace arc::detail::platform {
namespace {

int not_on_this_platform() {
  errno = ENOTSUP;
  return -1;
}

}  // namespace

int open_pipe(std::array<int, 2>& ends) {
  if (::pipe(ends.data()) != 0) return -1;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
}

void enlarge_pipe(int /*descriptor*/) {}

ssize_t read_without_waiting(int /*descriptor*/, MutableBytes /*out*/) {
  return not_on_this_platform();
}

int open_unlistable_directory(const char* /*path*/) {
  errno = EACCES;
  return -1;
}

int open_unnamed_file(int /*directory*/, mode_t /*mode*/) {
  return not_on_this_platform();
}

int link_unnamed_file(int /*descriptor*/, int /*directory*/, const char* /*name*/) {
  return not_on_this_platform();
}

int rename_without_replacing(int /*directory*/, const char* /*from*/, const char* /*to*/) {
  return not_on_this_platform();
}

int copy_access_list(const char* /*path*/, int /*descriptor*/) {
  return 0;
}

void start_write_back(int /*descriptor*/, Range /*range*/) {}

bool bypass_page_cache(int /*descriptor*/, bool bypass) {
  return !bypass;
}

bool gains_by_direct_writes(int /*descriptor*/) {
  return false;
}

int extend_file(int /*descriptor*/, Range /*range*/) {
  return not_on_this_platform();
}

void prefer_huge_pages(MutableBytes /*memory*/) {}

int open_scratch_file() {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  return file ? ::fcntl(::fileno(file.get()), F_DUPFD_CLOEXEC, 0) : -1;
}

unsigned allowed_processors() {
  return std::thread::hardware_concurrency();
}

}  // namespace arc::detail::platform

#endif
