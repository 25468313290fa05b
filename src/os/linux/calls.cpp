#include "os/posix/calls.hpp"

#include <linux/limits.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "os/folder.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {

static std::optional<std::uint64_t> mount_number([[maybe_unused]] const File& file) {
#if defined(STATX_MNT_ID) && defined(__GLIBC__)
  struct statx status = {};
  if (::statx(number_of(file), "", AT_EMPTY_PATH, STATX_MNT_ID, &status) == 0 &&
      (status.stx_mask & STATX_MNT_ID) != 0) {
    return status.stx_mnt_id;
  }
#endif
  return std::nullopt;
}

int open_pipe(std::array<int, 2>& ends) {
  return ::pipe2(ends.data(), O_CLOEXEC);
}

ssize_t read_without_waiting(int descriptor, MutableBytes out) {
  const iovec piece{out.data(), out.size()};
  return ::preadv2(descriptor, &piece, 1, -1, RWF_NOWAIT);
}

int open_scratch_file() {
  return ::memfd_create("arc", MFD_CLOEXEC);
}

int copy_access_list(const char* path, int descriptor) {
  const char* const attribute = "system.posix_acl_access";
  const auto has_none = [] { return errno == ENODATA || errno == ENOTSUP; };
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(path, attribute, list.data(), list.size());
  if (size >= 0) return ::fsetxattr(descriptor, attribute, list.data(), size, 0);
  return has_none() && (::fremovexattr(descriptor, attribute) == 0 || has_none()) ? 0 : -1;
}

void prefer_huge_pages(void* memory, std::size_t size) {
  ::madvise(memory, size, MADV_HUGEPAGE);
}

pid_t own_task() {
  return ::gettid();
}

void await_task_release(pid_t task) {
  for (int round = 0; round < 1000 && ::tgkill(::getpid(), task, 0) == 0; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

File open_unlistable_folder(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

bool same_mount(const File& first, const File& second) {
  return first && second && first.examine().id.device == second.examine().id.device &&
         mount_number(first) == mount_number(second);
}

std::error_code rename_unless_taken(const File& folder, const std::string& from,
                                    const std::string& to) {
  const int at = number_of(folder);
  return failure_of(
      [&] { return ::renameat2(at, from.c_str(), at, to.c_str(), RENAME_NOREPLACE); });
}

File create_nameless(const File& folder) {
  const int file =
      ::openat(number_of(folder), ".", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, owner_access);
  if (file < 0 && (errno == EISDIR || errno == EINVAL)) return File(unsupported());
  return Descriptor(file);
}

File create_unnamed(const File& folder, std::uint32_t mode) {
  // Without /proc the file could never be given a name.
  if (::access(path_in_proc(number_of(folder)).c_str(), F_OK) != 0) return File(unsupported());
  return Descriptor(::openat(number_of(folder), ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
}

std::error_code give_name(const File& unnamed, const File& folder, const std::string& leaf) {
  const std::string path = path_in_proc(number_of(unnamed));
  return failure_of([&] {
    return ::linkat(AT_FDCWD, path.c_str(), number_of(folder), leaf.c_str(), AT_SYMLINK_FOLLOW);
  });
}

bool is_mount_point(const File& folder, const std::string& leaf) {
  struct statx status = {};
  return ::statx(number_of(folder), leaf.c_str(), AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace arc::os
