#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/posix/descriptor.hpp"
#include "io/launch.hpp"

namespace arc::detail {

/// A command that was started. The destructor stops it, if it still runs.
class Child {
 public:
  explicit Child(std::string name) : name_(std::move(name)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  /// Does not wait.
  virtual bool has_ended() noexcept = 0;
  virtual void await_end(const Cancellation& cancellation) = 0;
  /// Its work is done, so whatever it left in the background may go on.
  virtual void release() noexcept {}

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

/// For a program that stops its own children. Throws `Code::command_failed` if it cannot be run.
std::unique_ptr<Child> start_child(const std::vector<std::string>& arguments,
                                   const ChildOptions& options);

}  // namespace arc::detail
