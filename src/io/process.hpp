#pragma once

#include "arc/files.hpp"
#include "os/child.hpp"

namespace arc::detail {

/// A running program, whose streams count only if it exits with success. Its failures are
/// `Code::command_failed`.
class Process {
 public:
  explicit Process(const os::Launch& launch, CommandOptions options = {})
      : options_(std::move(options)), is_fed_(launch.is_fed), child_(launch) {}

  /// Gives 0 only once the program has succeeded.
  std::size_t read(MutableBytes out);
  /// False if the program has stopped reading.
  bool write(Bytes bytes);
  void await_success();
  /// Also lets go of what the program left in the background.
  void conclude();
  os::Child& child() { return child_; }
  const os::Child& child() const { return child_; }

 private:
  using Clock = std::chrono::steady_clock;

  void require_success() const;
  void note_held_stream(const char* what_is_held);

  CommandOptions options_;
  bool is_fed_;
  os::Child child_;
  Clock::time_point next_look_;
  std::optional<Clock::time_point> held_since_;
  bool warned_of_holder_ = false;
  bool concluded_ = false;
};

}  // namespace arc::detail
