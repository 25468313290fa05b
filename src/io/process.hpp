#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "arc/files.hpp"
#include "io/child.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::detail {

/// What a command does not inherit from this process.
struct ProcessOptions {
  std::optional<int> input;
  std::optional<int> errors;
  std::vector<std::string> hidden_variables;  ///< how their names start
  std::vector<std::string> added_variables;   ///< "NAME=VALUE"
};

/// Whether the status is 0 or an accepted one.
bool is_success(std::optional<int> exit_status, const CommandOptions& options);

/// Notices that a pipe outlives the command that it was made for.
class LingerWatch {
 public:
  /// How long to wait on the pipe between looks at the command.
  static constexpr int glance_ms = 500;
  /// Ask it while the command is gone and the pipe is not. True once, when that has lasted a while.
  bool is_worth_a_warning();

 private:
  std::optional<std::chrono::steady_clock::time_point> since_;
  bool warned_ = false;
};

/// A running command, read as `CommandOutput` describes. Its failures are `Code::command_failed`.
class Process final : public Source {
 public:
  /// For a program that arc chose, and that stops its own children.
  Process(const std::vector<std::string>& arguments, const ProcessOptions& options);
  /// For the user's command, which may be a whole pipeline.
  Process(const std::vector<std::string>& arguments, const CommandOptions& options);

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override { cancellation_.cancel(); }
  /// Known once `read` has seen the command exit.
  std::optional<int> exit_status() const { return child_->exit_status(); }

 private:
  void prepare_output();
  void look_at_command();
  void require_success() const;
  void conclude();

  CommandOptions options_;
  Pipe pipe_;
  Cancellation cancellation_;
  std::unique_ptr<Child> child_;
  std::chrono::steady_clock::time_point next_look_;
  LingerWatch linger_;
  bool concluded_ = false;
};

}  // namespace arc::detail
