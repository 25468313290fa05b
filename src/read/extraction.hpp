#pragma once

#include <deque>

#include "frame/gate.hpp"
#include "scan/frame_scan.hpp"

namespace arc::detail {

struct Goal {
  /// Read the scope to its end, and take loss anywhere in it as a failure.
  bool whole_scope = false;
  /// Go on past loss, and leave holes.
  bool salvage = false;
};

/// Feeds one scan to a gate, and says in the findings' words why that falls short, if it does. With
/// compression its jobs are of two kinds: batches of frames, and the blocks that those complete.
class Extraction final : private Stages, private ScanListener, private BodyListener {
 public:
  Extraction(ReadSession& session, const Scope& scope, Gate& gate, Goal goal, unsigned threads);

  /// Goes on until it has finished, or has delivered about `pause_after` bytes more. It throws what
  /// the storage or the sink throws; damage is not thrown, but kept as the failure.
  void run(std::uint64_t pause_after = Range::to_end);

  bool finished() const { return finished_; }
  const std::optional<Error>& failure() const { return failure_; }
  std::uint64_t stored_bytes() const { return scan_.stored_bytes(); }

  /// Called after each job.
  std::function<void()> on_progress;
  /// In a salvage: told how far each hole reaches, even past the range, before what follows it.
  std::function<void(Range plaintext, const Error& cause)> on_loss;
  /// With compression: told in which frame the block at this offset starts, or just before which.
  std::function<void(std::uint64_t offset, std::uint32_t frame)> on_block_start;

 private:
  struct Job {
    std::optional<Block> block;  ///< otherwise it is the scan's
    bool is_sound = false;
    std::exception_ptr read_error;
  };

  bool take(std::size_t slot) override;
  void work(std::size_t slot) override;
  void commit(std::size_t slot) override;
  void cancel() noexcept override { scan_.cancel(); }
  void commit_block(Job& job);
  void conclude();

  void on_data(const Record& frame) override;
  void on_finding(const Finding& finding) override;
  bool is_impatient() const override;
  bool wants(Range plaintext) const override;
  void on_block(Block block) override;

  void on_malformed(std::uint32_t chunk) override;

  bool accept(Range plaintext, bool is_end);
  void report_loss(std::uint64_t end);
  bool spares_the_data(const Finding& finding) const;
  Error malformed_error(std::uint64_t chunk) const;
  Error loss_error() const;
  void fail(Error error);
  void halt();

  ReadSession& session_;
  const Parameters& parameters_;
  Gate& gate_;
  Range range_;
  Goal goal_;
  unsigned threads_;
  FrameScan scan_;

  Pool<Codec> codecs_;

  std::vector<Job> jobs_;

  std::mutex blocks_mutex_;
  std::deque<Block> blocks_;
  std::atomic<bool> halted_ = false;  ///< no more frames are needed
  std::atomic<bool> paused_ = false;
  std::atomic<bool> read_failed_ = false;
  std::uint64_t pause_at_ = 0;
  bool blocks_are_void_ = false;
  bool data_has_ended_ = false;  ///< and an annex follows

  std::uint64_t accepted_;  ///< the plaintext before this has been delivered, or soon will be
  std::optional<std::uint64_t>
      seen_;  ///< the end of the latest plaintext, in the range or before it
  bool has_seen_end_ = false;
  std::uint32_t frame_ = 0;  ///< the latest

  std::optional<Error> cause_;          ///< the first failure since then
  std::optional<Finding> loss_;         ///< what explains a gap at `accepted_`
  std::optional<Finding> passed_loss_;  ///< what lay outside the range
  std::optional<Error> failure_;
  bool finished_ = false;
};

}  // namespace arc::detail
