#include "io/platform.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <thread>
#include <vector>

#include "base/sizes.hpp"

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)

#include <linux/limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/mtio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

namespace arc::detail::platform {
namespace {

std::string path_in_proc(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

bool is_on(int descriptor, std::initializer_list<std::uint32_t> filesystems) {
  struct statfs filesystem = {};
  return ::fstatfs(descriptor, &filesystem) == 0 &&
         std::ranges::count(filesystems, static_cast<std::uint32_t>(filesystem.f_type)) != 0;
}

/// `offset` need not lie inside the file.
bool claims_cached_page(int descriptor, std::uint64_t offset) {
  void* const page =
      ::mmap(nullptr, 1, PROT_READ, MAP_SHARED, descriptor, static_cast<off_t>(offset));
  if (page == MAP_FAILED) return false;
  unsigned char state = 0;
  ::mincore(page, 1, &state);
  ::munmap(page, 1);
  return (state & 1U) != 0;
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
  return is_on(descriptor, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC});
}

int extend_file(int descriptor, Range range) {
  return ::fallocate(descriptor, 0, static_cast<off_t>(range.offset),
                     static_cast<off_t>(range.length));
}

void punch_hole(int descriptor, Range range) {
  ::fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(range.offset), static_cast<off_t>(range.length));
}

int open_again(int descriptor, int flags) {
  return ::open(path_in_proc(descriptor).c_str(), flags | O_CLOEXEC);
}

bool gains_by_direct_reads(int descriptor) {
  return is_on(descriptor, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                            NFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC});
}

bool is_cached(int descriptor, Range range, std::uint64_t file_size) {
  constexpr std::size_t step = 4 * MiB;
  for (std::uint64_t at = range.offset; at < end_of(range); at += step) {
    if (!claims_cached_page(descriptor, at)) return false;
  }
  // Where it will not tell, the system claims every page, even past the end.
  return !claims_cached_page(descriptor, (file_size / GiB + 2) * GiB);
}

void drop_from_cache(int descriptor, Range range) {
  ::posix_fadvise(descriptor, static_cast<off_t>(range.offset), static_cast<off_t>(range.length),
                  POSIX_FADV_DONTNEED);
}

bool tells_holes_truly(int descriptor) {
  return is_on(descriptor, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC});
}

std::int64_t find_data(int descriptor, std::uint64_t offset) {
  // The size comes first, so that what is appended meanwhile is not taken for part of a hole.
  struct stat status = {};
  if (::fstat(descriptor, &status) != 0) return -1;
  const off_t data = ::lseek(descriptor, static_cast<off_t>(offset), SEEK_DATA);
  return data < 0 && errno == ENXIO ? status.st_size : data;
}

bool is_mount_point(int directory, const char* name) {
  struct statx status = {};
  return ::statx(directory, name, AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

bool is_tape(int descriptor) {
  mtget status{};
  return ::ioctl(descriptor, MTIOCGET, &status) == 0;
}

bool is_read_only_disk(int descriptor) {
  int is_read_only = 0;
  return ::ioctl(descriptor, BLKROGET, &is_read_only) == 0 && is_read_only != 0;
}

std::uint64_t changed_sectors(int descriptor) {
  struct stat status = {};
  if (::fstat(descriptor, &status) != 0) return 0;
  ::fdatasync(descriptor);  // Writes that wait in the cache are not counted.
  std::ifstream counters("/sys/dev/block/" + std::to_string(major(status.st_rdev)) + ":" +
                         std::to_string(minor(status.st_rdev)) + "/stat");
  std::array<std::uint64_t, 14> fields{};
  for (std::uint64_t& field : fields) counters >> field;
  constexpr std::size_t written = 6;
  constexpr std::size_t discarded = 13;
  return fields[written] + fields[discarded];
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

void punch_hole(int /*descriptor*/, Range /*range*/) {}

int open_again(int /*descriptor*/, int /*flags*/) {
  return not_on_this_platform();
}

bool gains_by_direct_reads(int /*descriptor*/) {
  return false;
}

bool is_cached(int /*descriptor*/, Range /*range*/, std::uint64_t /*file_size*/) {
  return false;
}

void drop_from_cache(int /*descriptor*/, Range /*range*/) {}

bool tells_holes_truly(int /*descriptor*/) {
  return false;
}

std::int64_t find_data(int /*descriptor*/, std::uint64_t /*offset*/) {
  return not_on_this_platform();
}

bool is_mount_point(int /*directory*/, const char* /*name*/) {
  return false;
}

bool is_tape(int /*descriptor*/) {
  return false;
}

bool is_read_only_disk(int /*descriptor*/) {
  return false;
}

std::uint64_t changed_sectors(int /*descriptor*/) {
  return 0;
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
