#pragma once

#include "read/extraction.hpp"
#include "read/seek_index.hpp"

namespace arc::detail {

/// Finds the frames that a gate is waiting for. Where it can seek it first reads only those that
/// should hold the range. If that fails it goes on with a wider scan, which heals what it can and
/// otherwise knows what is wrong. For a gate that skips holes, that scan goes on past them.
/// Before it gives anything up, it tries again with the archive's spare files.
class RangeRead {
 public:
  RangeRead(ReadSession& session, SeekIndex& index, Gate& gate, bool with_progress);

  /// Has about `pause_after` bytes delivered, and returns whether any are left. Throws on failure.
  bool run(std::uint64_t pause_after = Range::to_end);

  /// As `Extraction::on_loss`, for a gate that skips holes.
  std::function<void(Range plaintext, const Error& cause)> on_loss;

 private:
  /// How the frames are being looked for. After the last, a failure is final.
  enum class Stage { exact, wide, last };

  void start();
  Scope wide_scope(Locator::Care care) const;
  void start_wide();
  bool try_again(bool has_advanced);
  void extract(const Scope& scope);
  bool turn_to_spares(const std::string& cause);
  std::optional<Error> missing_chunks() const;
  bool is_whole() const { return range_ == Range{}; }
  std::uint64_t chunk_due() const {
    return gate_.rest().offset / session_->parameters().chunk_size;
  }

  ReadSession* session_;
  SeekIndex* index_;
  Gate& gate_;
  Range range_;
  bool with_progress_;
  std::shared_ptr<KnownDamage> known_damage_;
  std::optional<Extraction> extraction_;
  std::uint64_t extracting_from_ = 0;
  Stage stage_ = Stage::last;
  std::optional<std::size_t> warnings_before_widening_;
  bool started_ = false;
};

/// The error for a range that ends with the plaintext, where that end may be another archive's.
std::optional<Error> doubt_about_end(const ReadSession& session, const Gate& gate);

/// The plaintext's size, from the archive's authenticated end.
std::uint64_t authenticated_size(ReadSession& session, SeekIndex& index);

/// One thread for less work than two could share.
unsigned threads_for(Range range, const ReadSession& session);

/// Progress in stored bytes for a whole archive, whose plaintext size is not known ahead.
void report_progress_of(Extraction& extraction, ReadSession& session, const Gate& gate,
                        Range range);

}  // namespace arc::detail
