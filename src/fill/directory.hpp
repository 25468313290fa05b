#pragma once

#include <functional>
#include <string>
#include <vector>

#include "os/posix/descriptor.hpp"

// Small tools for working in the user's directories without leaving a trace.
namespace arc::detail {

/// Puts a directory's access and modification times back, which only its owner and root can.
/// Keep it short-lived: it also undoes what others do to those times meanwhile.
class KeptTimes {
 public:
  enum class Which { access, both };

  explicit KeptTimes(int directory, Which which = Which::both);
  KeptTimes(const KeptTimes&) = delete;
  KeptTimes& operator=(const KeptTimes&) = delete;
  /// Leaves errno as it is.
  ~KeptTimes();

 private:
  int directory_;
  Which which_;
  struct stat before_ {};
  bool known_;
};

/// The names of the entries that are `wanted`, which is told whether the entry may be a directory.
std::vector<std::string> names_in(
    int directory,
    const std::function<bool(const std::string& name, bool maybe_directory)>& wanted);

/// Opens a path below `top`, through no symlink and no mount point. An empty path is `top`.
Descriptor open_below(int top, const std::string& path);
/// The top directory of the mount that holds `directory`.
Descriptor open_mount_top(int directory);
/// Never opens what exists.
Descriptor create_file_in(int directory, const std::string& name);

}  // namespace arc::detail
