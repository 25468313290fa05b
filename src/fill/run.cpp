#include "fill/run.hpp"

#include <algorithm>
#include <limits>

#include "base/errors.hpp"
#include "crypto/random.hpp"

namespace arc::detail {

void FillRun::confirm(const std::string& question, const std::string& hint) const {
  if (!options.confirm || !options.confirm(report.target)) throw Error(Code::usage, question, hint);
}

void FillRun::plan(unsigned default_passes, std::optional<std::uint64_t> capacity) {
  report.passes = options.passes.value_or(default_passes);
  watch_ = {};
  capacity_ = capacity.value_or(0);
  const std::uint64_t each = std::min(allowance(), capacity.value_or(Range::to_end));
  const std::uint64_t times = std::uint64_t{report.passes} * (options.verify ? 2 : 1);
  if (each < Range::to_end / times) expected_ = each * times;
}

bool FillRun::next_pass() {
  if (last_pass()) return false;
  ++pass_;
  written_in_pass_ = 0;
  fill_random(key_);
  const std::string count = std::to_string(pass_) + " of " + std::to_string(report.passes);
  begin_step(report.passes == 1 ? "writing" : "writing pass " + count);
  return true;
}

std::uint64_t FillRun::allowance() const {
  return options.size ? *options.size - written_in_pass_ : Range::to_end;
}

Keystream FillRun::keystream(std::uint64_t stream) const {
  ByteArray<8> iv{};
  store_big_endian(stream, iv.data());
  return {Cipher::aes_256_ctr, key_, iv};
}

void FillRun::begin_step(const std::string& step) {
  step_has_share_ = false;
  share_.reset();
  if (options.on_step) options.on_step(step);
  show_progress();
}

void FillRun::show_share(std::optional<double> share) {
  step_has_share_ = true;
  if (share) share_ = std::clamp(*share, share_.value_or(0), 1.0);
  show_progress();
}

void FillRun::count_written(std::uint64_t bytes) {
  written_in_pass_ += bytes;
  report.bytes_written += bytes;
  show_progress();
}

void FillRun::count_verified(std::uint64_t bytes) {
  report.bytes_verified += bytes;
  show_progress();
}

void FillRun::show_progress() const {
  if (step_has_share_ && options.on_step_progress) options.on_step_progress(share_);
  if (!context.on_progress) return;
  const std::uint64_t done = report.bytes_written + report.bytes_verified;
  // The extra steps go beyond what was expected, by an amount that nobody knows.
  context.on_progress(done, expected_ >= done ? expected_ : std::nullopt);
}

void FillRun::caveat(const std::string& topic, const std::string& message) {
  const auto same = [&](const FillCaveat& known) { return known.topic == topic; };
  if (std::none_of(report.caveats.begin(), report.caveats.end(), same)) {
    report.caveats.push_back({topic, message});
  }
}

double FillRun::step_time(double share) const {
  // Before anything is written, take the drive to be a fast one.
  constexpr double fast_drive = 1e9;
  const double writing =
      pass_ == 0 ? static_cast<double>(capacity_) / fast_drive : writing_seconds_ / pass_;
  return std::max(least_step_time, share * writing);
}

FillReport FillRun::finish() {
  report.seconds = watch_.seconds();
  if (writing_seconds_ > 0) {
    report.bytes_per_second = static_cast<double>(report.bytes_written) / writing_seconds_;
  }
  return std::move(report);
}

BoundedStep::BoundedStep(FillRun& run, std::string topic, std::string name,
                         std::optional<double> share)
    : run_(run),
      topic_(std::move(topic)),
      name_(std::move(name)),
      seconds_(share ? run.step_time(*share) : std::numeric_limits<double>::infinity()) {
  run_.begin_step(name_);
}

bool BoundedStep::may_go_on(std::uint64_t done, std::uint64_t total) {
  // The step ends with its work or with its time.
  const double time = seconds_ > 0 ? watch_.seconds() / seconds_ : 1;
  run_.show_share(std::max(time, static_cast<double>(done) / static_cast<double>(total)));
  if (time < 1) return true;
  stop_early("it had used its " + std::to_string(static_cast<std::uint64_t>(seconds_)) +
             " seconds");
  return false;
}

void BoundedStep::stop_early(const std::string& reason) {
  run_.caveat(topic_, name_ + " stopped early: " + reason);
}

}  // namespace arc::detail
