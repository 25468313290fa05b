#pragma once

#include <sys/types.h>

#include <string>

namespace arc::os {

struct UnfinishedEntry;

/// Removes a file that `file` may still have open. Safe in a signal handler.
///
/// A FUSE filesystem such as rclone's stores a file when it is closed, even one that was removed
/// before. If nothing was written, that happens some time after `close` returns. So a file that is
/// to be removed must not be empty.
void remove_open_file(int directory, const char* name, int file) noexcept;

/// For as long as it lives, `abandon_unfinished_work` knows of a file to remove or a process to
/// stop.
class Unfinished {
 public:
  /// `name` is from `temporary_leaf`, and `directory` must stay open. `file` has it open, if any
  /// does.
  Unfinished(int directory, const std::string& name, int file = -1);
  explicit Unfinished(pid_t process);
  Unfinished(const Unfinished&) = delete;
  Unfinished& operator=(const Unfinished&) = delete;
  ~Unfinished();

 private:
  UnfinishedEntry* entry_;
};

}  // namespace arc::os

namespace arc::detail {
using os::remove_open_file, os::Unfinished;
}  // namespace arc::detail
