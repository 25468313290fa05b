#pragma once

#include "os/unfinished.hpp"

// Work on the names in a folder. A `folder` has its last slash, or is empty for the current one.
namespace arc::detail {

/// Gives a file another name in its folder, in place of what has that name, and syncs the folder.
void rename_in_folder(const std::string& folder, const std::string& from, const std::string& to);

/// Keeps other processes out while it lives. It is a file, so that it works over NFS, and is
/// removed at the end. One that `kill -9` leaves behind keeps nobody out.
class LockFile {
 public:
  enum class Outcome { held, taken, impossible };

  /// Does not wait. `leaf` has less than 64 bytes.
  LockFile(const std::string& folder, std::string leaf);
  ~LockFile();

  Outcome outcome() const { return outcome_; }

 private:
  os::File folder_;
  std::string leaf_;
  os::File file_;
  std::optional<os::Unfinished> unfinished_;
  Outcome outcome_ = Outcome::impossible;
};

}  // namespace arc::detail
