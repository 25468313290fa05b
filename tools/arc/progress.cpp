#include "progress.hpp"

#include <algorithm>
#include <cmath>

#include "messages.hpp"
#include "os/standard_streams.hpp"
#include "signatures.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

constexpr double seconds_until_long = 1;
constexpr double seconds_between_redraws = 0.25;
constexpr double seconds_of_recent_rate = 3;
constexpr unsigned most_threads = 1024;

/// A log gets a line after a second, and then fewer and fewer: at last one a minute.
double seconds_to_next_log_line(double now) {
  return std::clamp(now / 2, 2.0, 60.0);
}

}  // namespace

Progress::Progress(const Arguments& arguments, std::string activity, FileCount files)
    : activity_(std::move(activity)),
      files_(std::move(files)),
      on_terminal_(os::is_terminal(os::standard_error)),
      enabled_(!arguments.has("--quiet") && (on_terminal_ || arguments.has("--progress"))),
      sum_up_(enabled_ && arguments.has("--progress")),
      next_time_(sum_up_ && on_terminal_ ? seconds_between_redraws : seconds_until_long) {}

Progress::~Progress() {
  show_status("");
}

void Progress::update(std::uint64_t done, std::optional<std::uint64_t> total) {
  done_ = done;
  if (!enabled_) return;
  const double now = elapsed();
  if (now < next_time_) return;

  const double interval = now - last_time_;
  const double rate = static_cast<double>(done - std::min(done, last_done_)) / interval;
  const double weight = last_time_ == 0 ? 1 : 1 - std::exp(-interval / seconds_of_recent_rate);
  recent_rate_ += weight * (rate - recent_rate_);
  last_time_ = now;
  last_done_ = done;
  show(now, describe(now, total));
}

void Progress::update_step(const std::string& step, std::optional<double> share) {
  const double now = elapsed();
  if (!enabled_ || now < next_time_) return;
  show(now, concat(step, share ? concat(": ", static_cast<int>(*share * 100), "%") : "", ", ",
                   clock_time(now), " so far"));
}

void Progress::show(double now, const std::string& line) {
  next_time_ = now + (on_terminal_ ? seconds_between_redraws : seconds_to_next_log_line(now));
  if (on_terminal_ && os::in_background(os::standard_error)) return;
  sum_up_ = true;
  if (on_terminal_) {
    show_status(line.substr(0, os::terminal_columns(os::standard_error) - 1));
  } else {
    say_note(line);
  }
}

void Progress::finish() {
  if (!sum_up_) return;
  const double now = std::max(elapsed(), 1e-6);
  const auto done = static_cast<double>(done_);
  say_note(concat("finished ", activity_, ": ", amount_done(), " in ", clock_time(now), ", ",
                  short_size(done / now), "/s"));
}

double Progress::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::string Progress::amount_done() const {
  const std::string size = short_size(static_cast<double>(done_));
  if (!files_) return size;
  const std::uint64_t files = files_();
  return concat(files, files == 1 ? " file, " : " files, ", size);
}

std::string Progress::describe(double now, std::optional<std::uint64_t> total) const {
  const auto done = static_cast<double>(done_);
  std::string line = concat(activity_, " ", amount_done());
  if (total && *total >= done_) {
    line += concat(" of ", short_size(static_cast<double>(*total)));
    if (recent_rate_ >= 1) {
      line += concat(", ", clock_time(static_cast<double>(*total - done_) / recent_rate_), " left");
    }
  }
  return concat(line, ", ", short_size(recent_rate_), "/s (average ", short_size(done / now),
                "/s)");
}

Context context_from(const Arguments& arguments) {
  Context context;
  context.threads =
      static_cast<unsigned>(arguments.number("--threads", 0, most_threads).value_or(0));
  context.kdf_budget = arguments.number("--kdf-budget").value_or(context.kdf_budget);
  context.on_warning = say_warning;
  context.on_signature = hear_signature;
  return context;
}

Context context_from(const Arguments& arguments, Progress& progress) {
  Context context = context_from(arguments);
  context.on_progress = [&progress](std::uint64_t done, std::optional<std::uint64_t> total) {
    progress.update(done, total);
  };
  return context;
}

}  // namespace arc::cli
