#pragma once

#include <cstddef>

namespace arc::detail {

/// A job's three steps. Each job lives in a numbered slot, whose memory the implementer keeps.
/// `take` and `commit` are each called by one thread at a time, but may overlap with each other.
class Stages {
 public:
  virtual ~Stages() = default;
  /// Puts the next job in `slot`. False means that there is none until another is committed.
  virtual bool take(std::size_t slot) = 0;
  /// Runs in parallel with everything else.
  virtual void work(std::size_t slot) = 0;
  /// Called in the order of taking.
  virtual void commit(std::size_t slot) = 0;
  /// Called once after a failure, to wake a `take` that is blocked.
  virtual void cancel() noexcept {}
};

/// The threads to use when `wanted` were asked for; 0 asks for the default.
unsigned team_size(unsigned wanted);

/// Slots are numbered below this. Spare ones let a worker go on while its last job awaits its turn.
constexpr std::size_t slot_count(unsigned threads) {
  return threads == 1 ? 1 : std::size_t{2} * threads;
}

/// Runs jobs until there is none to take and none under way. If a step throws, all earlier jobs are
/// committed, no later one is, and the exception is thrown here.
void run_pipeline(Stages& stages, unsigned threads);

}  // namespace arc::detail
