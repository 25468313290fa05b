#pragma once

#include <spawn.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "arc/error.hpp"

namespace arc::detail {

/// What a command does not inherit from this process.
struct ChildOptions {
  std::optional<int> input;
  std::optional<int> output;
  std::optional<int> errors;
  std::vector<int> passed;                    ///< descriptors that it gets under their own numbers
  std::vector<std::string> hidden_variables;  ///< how their names start
  std::vector<std::string> added_variables;   ///< "NAME=VALUE", in place of any that it inherits
};

/// A command, made ready to start with no shell and with clean signals.
class Launch {
 public:
  Launch(std::vector<std::string> arguments, const ChildOptions& options);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  const std::string& name() const { return arguments_.front(); }
  void use_own_process_group();
  /// Returns 0, or an errno for `failure`.
  int start(pid_t& id) const noexcept;
  Error failure(int number) const;

 private:
  void choose_environment(const ChildOptions& options);
  void redirect(std::optional<int> from, int to);

  std::vector<std::string> arguments_;
  std::vector<std::string> environment_;
  std::vector<char*> argument_pointers_;
  std::vector<char*> environment_pointers_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

/// Holds all signals back from this thread.
class SignalPause {
 public:
  SignalPause();
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause();

 private:
  sigset_t previous_{};
};

}  // namespace arc::detail
