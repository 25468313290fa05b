#pragma once

#include <string>
#include <vector>

#include "os/folder.hpp"

// Small tools for working in the user's directories without leaving a trace.
namespace arc::detail {

/// Puts a directory's access and modification times back, which only its owner and root can.
/// Keep it short-lived: it also undoes what others do to those times meanwhile.
class KeptTimes {
 public:
  enum class Which { access, both };

  explicit KeptTimes(const os::File& directory, Which which = Which::both);
  KeptTimes(const KeptTimes&) = delete;
  KeptTimes& operator=(const KeptTimes&) = delete;
  ~KeptTimes();

 private:
  const os::File& directory_;
  Which which_;
  os::Status before_;
};

/// As `os::list`, and the access time stays.
std::vector<std::string> names_in(const os::File& directory, const os::LeafFilter& wanted);

/// Opens a path below `top`, through no symlink and no mount point. An empty path is `top`.
os::File open_below(const os::File& top, const std::string& path);
/// The top directory of the mount that holds `directory`.
os::File open_mount_top(const os::File& directory);
/// The room that NTFS has given its table of files, from the top of the mount. 0 on any other.
std::uint64_t ntfs_table_size(const os::File& top);

}  // namespace arc::detail
