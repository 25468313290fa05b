#pragma once

#include <optional>
#include <string>

#include "arc/fill.hpp"
#include "os/this_process.hpp"
#include "progress.hpp"

namespace arc::cli {

/// Shows the steps and the progress of a fill, and lets a signal stop it in good order. All of that
/// starts with the first step, and so after any question.
class FillWatch {
 public:
  /// Sets the callbacks in `options`, which must not outlive it.
  FillWatch(const Arguments& arguments, FillOptions& options);

  const Context& context() const { return context_; }

 private:
  std::optional<os::GentleStop> stop_;
  std::optional<Progress> progress_;
  Context context_;
  std::string step_;
  bool counts_bytes_ = true;
};

}  // namespace arc::cli
