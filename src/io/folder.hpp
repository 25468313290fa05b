#pragma once

#include <memory>
#include <string>

// Work on the names in a folder. An empty `folder` is the current one.
namespace arc::detail {

/// Gives a file another name in its folder, in place of what has that name, and syncs the folder.
void rename_in_folder(const std::string& folder, const std::string& from, const std::string& to);

/// Keeps other processes out while it lives. It is a file, so that it works over NFS, and is
/// removed at the end. One that `kill -9` leaves behind keeps nobody out.
class LockFile {
 public:
  enum class Outcome { held, taken, impossible };

  /// Does not wait. `leaf` has less than 64 bytes.
  LockFile(const std::string& folder, const std::string& leaf);
  ~LockFile();

  Outcome outcome() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arc::detail
