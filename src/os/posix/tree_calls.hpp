#pragma once

#include <functional>

#include "os/posix/descriptor.hpp"
#include "os/tree.hpp"

// What the files behind os/tree.hpp share.
namespace arc::os {

inline constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

/// "cannot ACTION: the cause".
TreeError tree_error(std::string_view action, int number = errno);

/// An open file or folder or, with a name, an entry of that folder.
struct Inode {
  int descriptor = -1;
  const char* name = nullptr;
};

// The rest is in linux/, or else in tree_calls.cpp. Each returns an errno, or 0.

/// Leaves out "." and "..".
int visit_names(int folder, const std::function<void(const char* name)>& visit);
extern const bool visit_names_is_signal_safe;
int rename_unless_taken(int from, const char* name, int to, const char* new_name);
int set_xattr(Inode inode, const std::string& name, const std::string& value);
/// An empty one removes it.
int set_acl(Inode inode, bool is_default, const std::vector<AclEntry>& acl);

/// In two steps, for where the system cannot do it in one.
int look_and_rename(int from, const char* name, int to, const char* new_name);

}  // namespace arc::os
