#pragma once

#include "read/extraction.hpp"
#include "read/seek_index.hpp"

namespace arc::detail {

/// Reads a range, or the whole archive. Where it can seek it first reads only the frames that
/// should hold the range. If that fails it goes on with a wider scan, which heals what it can and
/// otherwise knows what is wrong.
class RangeRead {
 public:
  RangeRead(ReadSession& session, SeekIndex& index, Range range, bool with_progress);

  /// Delivers about `pause_after` bytes, and returns whether any are left. Throws on failure.
  bool run(Sink& sink, std::uint64_t pause_after = Range::to_end);
  /// Known if the range reached past the archive's end.
  std::optional<std::uint64_t> archive_size() const { return archive_size_; }

 private:
  void start();
  void start_wide();
  void extract(const Scope& scope);
  void doubt_the_end(std::uint64_t size);
  void refuse_missing_chunks() const;
  bool is_whole() const { return range_ == Range{}; }

  ReadSession& session_;
  SeekIndex& index_;
  Range range_;
  bool discards_;
  bool with_progress_;
  std::uint64_t position_;
  std::optional<Extraction> extraction_;
  bool may_widen_ = false;
  std::optional<std::size_t> warnings_before_widening_;
  bool started_ = false;
  std::optional<std::uint64_t> archive_size_;
};

/// The plaintext's size, from the archive's authenticated end.
std::uint64_t authenticated_size(ReadSession& session, SeekIndex& index);

/// One thread for less work than two could share.
unsigned threads_for(Range range, const ReadSession& session);
/// Progress in stored bytes for a whole archive, whose plaintext size is not known ahead.
void report_progress_of(Extraction& extraction, ReadSession& session, Range range);

}  // namespace arc::detail
