#include "os/posix/tree_calls.hpp"

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)

#include <dirent.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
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

int set_xattr(Inode inode, const std::string& name, const std::string& value) {
  if (inode.name == nullptr) {
    return fsetxattr(inode.descriptor, name.c_str(), value.data(), value.size(), 0) == 0 ? 0
                                                                                         : errno;
  }
  // A symlink cannot be opened, and a device must not be.
  const std::string path = "/proc/self/fd/" + std::to_string(inode.descriptor) + "/" + inode.name;
  return lsetxattr(path.c_str(), name.c_str(), value.data(), value.size(), 0) == 0 ? 0 : errno;
}

// The attribute is laid out as in <linux/posix_acl_xattr.h>.
int set_acl(Inode inode, bool is_default, const std::vector<AclEntry>& acl) {
  constexpr std::uint64_t version = 2;
  constexpr std::uint64_t no_id = 0xffffffff;
  std::string value;
  const auto append = [&](std::uint64_t number, int bytes) {
    for (int i = 0; i < bytes; ++i) value += static_cast<char>(number >> (8 * i));
  };
  append(version, 4);
  for (const AclEntry& entry : acl) {
    const bool has_id = entry.tag == AclEntry::Tag::user || entry.tag == AclEntry::Tag::group;
    if (has_id && entry.id >= no_id) return EOVERFLOW;
    append(static_cast<std::uint64_t>(entry.tag), 2);
    append(entry.rights, 2);
    append(has_id ? entry.id : no_id, 4);
  }
  return set_xattr(inode, is_default ? "system.posix_acl_default" : "system.posix_acl_access",
                   value);
}

}  // namespace arc::os

#endif
