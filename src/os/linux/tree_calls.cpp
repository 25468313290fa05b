#include "os/posix/tree_calls.hpp"

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstring>

namespace arc::os {

const bool visit_names_is_signal_safe = true;

int visit_names(int folder, const std::function<void(const char* name)>& visit) {
  if (lseek(folder, 0, SEEK_SET) != 0) return errno == EBADF ? EACCES : errno;
  for (std::array<char, 8192> records{};;) {
    const long size = syscall(SYS_getdents64, folder, records.data(), records.size());
    if (size <= 0) return size == 0 ? 0 : errno;
    std::uint16_t length = 0;
    for (const char* record = records.data(); record < records.data() + size; record += length) {
      std::memcpy(&length, record + offsetof(dirent, d_reclen), sizeof length);
      const char* const name = record + offsetof(dirent, d_name);
      if (std::strcmp(name, ".") != 0 && std::strcmp(name, "..") != 0) visit(name);
    }
  }
}

int rename_unless_taken(int from, const char* name, int to, const char* new_name) {
  constexpr unsigned no_replace = 1;
  if (syscall(SYS_renameat2, from, name, to, new_name, no_replace) == 0) return 0;
  return errno == EINVAL || errno == ENOSYS ? look_and_rename(from, name, to, new_name) : errno;
}

}  // namespace arc::os
