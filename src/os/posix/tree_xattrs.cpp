#include "os/posix/tree_calls.hpp"

namespace arc::os {

int set_xattr(Inode /*inode*/, const std::string& /*name*/, const std::string& /*value*/) {
  return ENOTSUP;
}

int set_acl(Inode /*inode*/, bool /*is_default*/, const std::vector<AclEntry>& /*acl*/) {
  return ENOTSUP;
}

}  // namespace arc::os
