// For a system that has only POSIX: what linux/calls.cpp does better.
#include "os/posix/calls.hpp"

#include <cstdio>

#include <unistd.h>

#include "os/folder.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {

int open_pipe(std::array<int, 2>& ends) {
  if (::pipe(ends.data()) != 0) return -1;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
}

ssize_t read_without_waiting(int /*descriptor*/, MutableBytes /*out*/) {
  errno = ENOTSUP;
  return -1;
}

int open_scratch_file() {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  return file ? ::fcntl(fileno(file.get()), F_DUPFD_CLOEXEC, 0) : -1;
}

int copy_access_list(const char* /*path*/, int /*descriptor*/) {
  return 0;
}
void prefer_huge_pages(void* /*memory*/, std::size_t /*size*/) {}
pid_t own_task() {
  return 0;
}
void await_task_release(pid_t /*task*/) {}

File open_unlistable_folder(const std::string& /*path*/) {
  return File(make_error_code(std::errc::permission_denied));
}

bool same_mount(const File& first, const File& second) {
  return first && second && first.examine().id.device == second.examine().id.device;
}

std::error_code rename_unless_taken(const File& /*folder*/, const std::string& /*from*/,
                                    const std::string& /*to*/) {
  return unsupported();
}
File create_nameless(const File& /*folder*/) {
  return File(unsupported());
}
File create_unnamed(const File& /*folder*/, std::uint32_t /*mode*/) {
  return File(unsupported());
}
std::error_code give_name(const File& /*unnamed*/, const File& /*folder*/,
                          const std::string& /*leaf*/) {
  return unsupported();
}
bool is_mount_point(const File& /*folder*/, const std::string& /*leaf*/) {
  return false;
}

}  // namespace arc::os
