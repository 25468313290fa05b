#pragma once

#include "pipeline/pipeline.hpp"
#include "scan/column_mender.hpp"
#include "scan/layout_check.hpp"
#include "scan/read_session.hpp"
#include "scan/second_copy.hpp"

namespace arc::detail {

/// Which part of the archive to read.
struct Scope {
  Region region;
  Place from;  ///< earlier frames are passed over; what lies before the first is not judged
  std::optional<std::uint64_t> only_chunk;  ///< hear of this chunk alone
};

struct ScanOptions {
  Depth depth = Depth::checksum;
  /// Mend flipped bits, and look past misplaced frames. It is always so with parity.
  bool tolerant = true;
  bool recompute_parity = false;
  Volumes* other_copy = nullptr;
  /// Stop at a file that holds another chunk than its name says, even if tolerant.
  bool needs_true_names = false;
};

/// In stored bytes. With parity, a burst may take the last frames of one group and the first of the
/// next.
std::uint64_t longest_healed_run(const Parameters& p);

class ScanListener : public AuditListener {
 public:
  /// Each data frame that counts, once and in order, checked to the scan's depth. If frames before
  /// it are lost, `on_finding` has said so.
  virtual void on_data(const Record& /*frame*/) {}
  /// Whether intact frames must come with their stored bytes.
  virtual bool needs_stored_bytes() const { return false; }
  /// Whether to stop once so much is lost in a row that parity could not make up for it.
  virtual bool is_impatient() const { return false; }
};

/// The one way to read frames, for every command:
///
///   take:    Scanner
///   work:    Checker
///   commit:  ColumnMender -> FrameSelector -> SecondCopy -> complete_group -> LayoutCheck
///
/// It does not fail for damage. It says what it finds, and the listener decides.
class FrameScan final : public Stages, private AuditListener {
 public:
  FrameScan(ReadSession& session, const Scope& scope, const ScanOptions& options, unsigned threads,
            ScanListener& listener);

  /// Reads the whole scope, and reports progress in stored bytes if asked to.
  void run(bool with_progress);
  /// For a listener that has had enough: reports what was mended in the frames it was given.
  void stop();

  bool take(std::size_t slot) override;
  void work(std::size_t slot) override;
  void commit(std::size_t slot) override;
  void cancel() noexcept override;

  bool finished() const { return finished_; }
  std::uint64_t stored_bytes() const { return stored_bytes_; }
  bool saw_mixed_generations() const { return mixed_generations_; }

 private:
  void judge_header(Record& header);
  bool has_lost_too_much() const;
  void gather(Arrival arrival);
  bool starts_again(const Prefix& held) const;
  void check_file_name(std::size_t file, const Prefix& held, bool even_if_earlier) const;
  void close_group();
  void release(Record& frame);
  void open_again(Record& frame);
  bool is_heard(std::uint64_t chunk, std::uint64_t count) const;
  void on_piece(const Piece& piece) override;
  void on_finding(const Finding& finding) override;

  ReadSession& session_;
  const Parameters& parameters_;
  Scope scope_;
  ScanOptions options_;
  unsigned threads_;
  ScanListener& listener_;
  std::optional<Mender> mender_;
  Scanner scanner_;
  Checker checker_;
  std::optional<SecondCopy> second_copy_;
  ColumnMender columns_;
  FrameSelector selector_;
  LayoutCheck layout_check_;

  std::vector<Batch> batches_;
  std::vector<Arrival> group_;
  std::optional<ChunkKeys> keys_to_open_again_;
  Place next_data_;
  std::optional<std::uint32_t> admitted_chunk_;
  std::uint64_t stored_bytes_ = 0;
  bool with_progress_ = false;
  bool mixed_generations_ = false;
  std::atomic<bool> finished_ = false;
};

}  // namespace arc::detail
