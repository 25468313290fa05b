#pragma once

#include <chrono>
#include <vector>

#include "arc/fill.hpp"
#include "arc/keystream.hpp"
#include "base/buffer.hpp"
#include "base/secret.hpp"

namespace arc::detail {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// What all the steps of one fill share: the options, the key of the pass, and the report.
class FillRun {
 public:
  FillRun(const FillOptions& given_options, const Context& given_context)
      : options(given_options), context(given_context) {}

  const FillOptions& options;
  const Context& context;
  FillReport report;
  /// The seconds that an extra step may take, however quick the writing was.
  double least_step_time = 60;

  /// Throws unless the user agrees to the target.
  void confirm(const std::string& question, const std::string& hint) const;
  /// `capacity` is how much a pass is expected to write if `size` does not stop it.
  void plan(unsigned default_passes, std::optional<std::uint64_t> capacity);
  /// Corrects the plan's guess at all that will be written and read.
  void expect(std::uint64_t bytes) { expected_ = bytes; }
  /// Draws a fresh key. False after the last pass.
  bool next_pass();
  bool last_pass() const { return pass_ == report.passes; }
  /// What `size` still lets this pass write.
  std::uint64_t allowance() const;

  /// A number that no other stream of this run has.
  std::uint64_t new_stream() { return streams_++; }
  /// AES-256-CTR. Its counter block is the stream's number and the block's, 8 bytes each.
  Keystream keystream(std::uint64_t stream) const;
  Bytes key() const { return key_; }
  /// Working memory for a pipeline's slots, kept from one use to the next.
  std::vector<Buffer> buffers;

  void begin_step(const std::string& step);
  /// For a step that is not measured in bytes. The share holds until the next, and never falls.
  void show_share(std::optional<double> share);
  void count_written(std::uint64_t bytes);
  void count_verified(std::uint64_t bytes);
  void count_writing_time(const Stopwatch& watch) { writing_seconds_ += watch.seconds(); }
  /// Gives the caller a chance to stop the run.
  void show_progress() const;
  /// A topic is reported once.
  void caveat(const std::string& topic, const std::string& message);
  /// The seconds for a step that should take `share` of the time spent writing.
  double step_time(double share) const;
  FillReport finish();

 private:
  Secret<32> key_;
  Stopwatch watch_;
  unsigned pass_ = 0;
  std::uint64_t capacity_ = 0;
  std::uint64_t streams_ = 0;
  std::uint64_t written_in_pass_ = 0;
  std::optional<std::uint64_t> expected_;
  double writing_seconds_ = 0;
  bool step_has_share_ = false;
  std::optional<double> share_;
};

/// Keeps one of the extra steps a small part of the run.
class BoundedStep {
 public:
  /// Announces the step, which may take `share` of the time spent writing. With no share, only its
  /// work bounds it.
  BoundedStep(FillRun& run, std::string topic, std::string name, std::optional<double> share);

  /// False once the time is up, which the report then says. `done` of `total` is in any unit.
  bool may_go_on(std::uint64_t done = 0, std::uint64_t total = 1);
  void stop_early(const std::string& reason);

 private:
  FillRun& run_;
  std::string topic_;
  std::string name_;
  double seconds_;
  Stopwatch watch_;
};

}  // namespace arc::detail
