#pragma once

#include "storage/storage.hpp"

namespace arc::detail {

/// `create_object` for "rclone:REMOTE:PATH".
std::unique_ptr<Upload> create_remote_upload(const std::string& name, bool overwrite, Naming naming,
                                             std::uint64_t expected_size);

/// A temporary name as it is on a remote, where it is not hidden: some servers refuse dot files.
inline std::string unhidden(const std::string& leaf) {
  return leaf.substr(1);
}

}  // namespace arc::detail
