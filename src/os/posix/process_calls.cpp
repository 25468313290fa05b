#include "os/posix/process_calls.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <string>

namespace arc::os {

int open_memory_file() {
  static std::atomic<unsigned> serial = 0;
  const std::string name = "/arc-" + std::to_string(::getpid()) + "-" + std::to_string(serial++);
  const int file = ::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (file >= 0) ::shm_unlink(name.c_str());
  return file;
}

int open_socket_pair(std::array<int, 2>& ends) {
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return -1;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
}

bool close_descriptors_from(int /*first*/) {
  return false;
}

bool make_undumpable() {
  return false;
}

void adopt_orphans(const char* /*new_name*/) {}

bool can_list_processes() {
  return false;
}

std::vector<ProcessStatus> list_processes() {
  return {};
}

}  // namespace arc::os
