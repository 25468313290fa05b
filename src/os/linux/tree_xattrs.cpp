#include "os/posix/tree_calls.hpp"

#include <sys/xattr.h>

namespace arc::os {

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
