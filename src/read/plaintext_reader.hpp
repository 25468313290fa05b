#pragma once

#include <list>

#include "read/background_read.hpp"

namespace arc::detail {

/// An archive's plaintext by offset, for one thread: the one seeking reader behind list, extract,
/// mount, C and Python. It reads ahead where it is told to, and wherever it sees reading go on in
/// order. In a pipe, offsets may only rise.
class PlaintextReader {
 public:
  enum class Losses {
    /// A read fails as a `Reader` would, and one that starts at 0 gets all of its checks.
    stop,
    /// A loss costs only its own bytes, and is read once.
    pass,
  };

  /// The scheduler must outlive it.
  PlaintextReader(std::shared_ptr<OpenedArchive> archive, Losses losses, Scheduler& scheduler);

  /// From 1 to `wanted` bytes, or none at the authenticated end. They hold until the next call.
  Bytes from(std::uint64_t offset, std::uint64_t wanted);
  /// After `from` has thrown for a loss: the next offset that is worth a try, if there is any.
  std::optional<std::uint64_t> after_loss() const { return after_loss_; }
  /// Says that these ranges will be read next, in rising order, and nothing between them.
  void expect(const std::vector<Range>& ranges);

  /// Says that all of the archive is to be checked, whatever is read of it. So it is in any pipe.
  void begin_whole();
  /// Reads on to the end of that, and throws if any of it failed.
  void finish_whole();

 private:
  /// Plaintext that is being read in order.
  struct Run {
    std::uint64_t start = 0;
    std::uint64_t position = 0;  ///< after the bytes given last
    std::uint64_t end = 0;       ///< of what is to be read ahead
    std::unique_ptr<BackgroundRead> ahead = {};
  };

  Bytes some_from(std::uint64_t offset, std::uint64_t wanted);
  Bytes from_pipe(std::uint64_t offset);
  Run* expected_run(std::uint64_t offset);
  Run& guessed_run(std::uint64_t offset, std::uint64_t wanted);
  void read_ahead(Run& run, std::uint64_t offset);
  Bytes read_now(std::uint64_t offset);
  void refuse_if_lost(std::uint64_t offset);
  std::uint64_t end_of_unit(std::uint64_t offset) const;

  std::shared_ptr<OpenedArchive> archive_;
  Gate::Holes holes_;
  Scheduler& scheduler_;
  std::shared_ptr<KnownDamage> known_damage_;
  std::shared_ptr<const ByteVector> unit_;  ///< holds the bytes given last, if no run does
  std::optional<std::uint64_t> after_loss_;

  std::unique_ptr<BackgroundRead> whole_;
  std::deque<Run> expected_;
  std::uint64_t expected_bytes_ = 0;
  std::uint64_t expected_bytes_done_ = 0;
  std::list<Run> guessed_;  ///< the latest first
};

}  // namespace arc::detail
