#pragma once

#include <atomic>
#include <string>

namespace arc::cli {

/// Lets work go on after the command has returned. Without `begin` it changes nothing.
class Background {
 public:
  /// Returns in a new process, which keeps the terminal for now. The old one exits with 0 at
  /// `detach`, or else as the new one does. Threads do not survive this, so call it before any.
  void begin();
  /// Leaving the current folder lets its disk be unmounted, and breaks relative names.
  void detach(bool leaves_folder);
  /// To standard error, and after `detach` to syslog.
  void warn(const std::string& message) const;

 private:
  int to_parent_ = -1;
  std::atomic<bool> detached_ = false;
};

}  // namespace arc::cli
