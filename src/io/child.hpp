#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/descriptor.hpp"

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

/// A command that was started. The destructor stops it, if it still runs.
class Child {
 public:
  explicit Child(std::string name) : name_(std::move(name)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  /// Does not wait.
  virtual bool has_ended() noexcept = 0;
  void await_end(const Cancellation& cancellation);

  const std::string& name() const { return name_; }
  /// Nothing until it has ended, or if a signal ended it.
  std::optional<int> exit_status() const;
  /// "tar exited with status 2"
  std::string outcome() const;

 protected:
  void record_end(int wait_status) { wait_status_ = wait_status; }

 private:
  std::string name_;
  std::optional<int> wait_status_;
};

/// Throws `Code::command_failed` if the command cannot be run.
std::unique_ptr<Child> start_child(const std::vector<std::string>& arguments,
                                   const ChildOptions& options);

}  // namespace arc::detail
