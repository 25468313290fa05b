#pragma once

#include <exception>

namespace arc::detail {

/// Keeps an object failed: once an action has thrown, every later one throws the same.
class StickyError {
 public:
  template <class Action>
  auto guard(Action&& action) {
    if (error_) std::rethrow_exception(error_);
    return keep(action);
  }

  /// Runs the action even after a failure.
  template <class Action>
  auto keep(Action&& action) {
    try {
      return action();
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
  }

 private:
  std::exception_ptr error_;
};

}  // namespace arc::detail
