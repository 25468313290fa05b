#include "io/platform_processes.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <string>

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)

namespace arc::detail::platform {

int open_memory_file() {
  const int file = ::memfd_create("arc", MFD_CLOEXEC);
  if (file >= 0)
    ::fchmod(file, S_IRUSR | S_IWUSR);  // ssh-keygen refuses a key that others can read
  return file;
}

}  // namespace arc::detail::platform

#else

namespace arc::detail::platform {

int open_memory_file() {
  static std::atomic<unsigned> serial = 0;
  const std::string name = "/arc-" + std::to_string(::getpid()) + "-" + std::to_string(serial++);
  const int file = ::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (file >= 0) ::shm_unlink(name.c_str());
  return file;
}

}  // namespace arc::detail::platform

#endif
