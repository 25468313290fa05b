#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "arc/context.hpp"
#include "arguments.hpp"

namespace arc::cli {

/// Shows how far long work has come: redrawn in place on a terminal, and with --progress as an
/// occasional line in a log. Its clock starts when it is made.
class Progress {
 public:
  using FileCount = std::function<std::uint64_t()>;

  /// `activity` is a word such as "encrypting".
  Progress(const Arguments& arguments, std::string activity, FileCount files = {});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Cheap enough to call for every batch. Calls may come from any thread, one at a time.
  void update(std::uint64_t done, std::optional<std::uint64_t> total);
  /// The same for a step that is not measured in bytes, of which `share` is done, from 0 to 1.
  void update_step(const std::string& step, std::optional<double> share);
  /// After success: sums the work up, if progress was shown or asked for.
  void finish();

 private:
  double elapsed() const;
  std::string amount_done() const;
  void show(double now, const std::string& line);
  std::string describe(double now, std::optional<std::uint64_t> total) const;

  std::string activity_;
  FileCount files_;
  bool on_terminal_;
  bool enabled_;
  bool sum_up_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_time_;
  double last_time_ = 0;
  std::uint64_t last_done_ = 0;
  std::uint64_t done_ = 0;
  double recent_rate_ = 0;
};

/// From --threads and --kdf-budget, with warnings going to standard error.
Context context_from(const Arguments& arguments);
/// The same, reporting to `progress`, which must outlive the work.
Context context_from(const Arguments& arguments, Progress& progress);

}  // namespace arc::cli
