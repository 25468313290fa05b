#include "read/range_read.hpp"

#include <utility>

namespace arc::detail {
namespace {

class DiscardingSink final : public Sink {
 public:
  void write(Bytes /*bytes*/) override {}
};

}  // namespace

unsigned threads_for(Range range, const ReadSession& session) {
  const Parameters& p = session.parameters();
  const bool is_small =
      range.length <= std::max(frames_per_batch(p) * p.frame_size, p.block_size) ||
      session.volumes().size().value_or(Range::to_end) <= 4 * p.header_size;
  return is_small ? 1 : team_size(session.context().threads);
}

void report_progress_of(Extraction& extraction, ReadSession& session, Range range) {
  extraction.on_progress = [&extraction, &session, range] {
    if (range == Range{}) {
      session.report_progress(extraction.stored_bytes(), session.volumes().size());
    } else {
      session.report_progress(
          extraction.delivery().position() - range.offset,
          end_of(range) == Range::to_end ? std::nullopt : std::optional(range.length));
    }
  };
}

// An empty range succeeds only if a byte at its offset, or the end before it, is authentic.
RangeRead::RangeRead(ReadSession& session, SeekIndex& index, Range range, bool with_progress)
    : session_(session),
      index_(index),
      range_{std::min<std::uint64_t>(range.offset, INT64_MAX),
             std::max<std::uint64_t>(range.length, 1)},
      discards_(range.length == 0),
      with_progress_(with_progress),
      position_(range_.offset) {}

bool RangeRead::run(Sink& sink, std::uint64_t pause_after) {
  if (!std::exchange(started_, true)) start();
  DiscardingSink nowhere;
  while (extraction_) {
    extraction_->run(discards_ ? nowhere : sink, pause_after);
    if (!extraction_->finished()) return true;
    const bool advanced = extraction_->delivery().position() > position_;
    position_ = extraction_->delivery().position();
    archive_size_ = extraction_->archive_size();
    const std::optional<Error> failure = extraction_->failure();
    extraction_.reset();
    if (failure && !may_widen_) throw Error(*failure);
    if (failure) start_wide();
    if (!failure && advanced && warnings_before_widening_ == session_.warnings()) {
      session_.warn(session_.volumes().name() +
                    " is damaged or cut near the range, which is intact; run arc::verify()");
    }
  }
  if (archive_size_) doubt_the_end(*archive_size_);
  return false;
}

// A foreign chunk 0 may be a whole small archive, and must not cut the true one short unnoticed.
void RangeRead::doubt_the_end(std::uint64_t size) {
  const auto doubt = session_.files_after(session_.parameters().last_chunk_of(size));
  if (!doubt) return;
  archive_size_.reset();
  if (end_of(range_) > size) throw Error(*doubt);
}

void RangeRead::start() {
  if (is_whole()) refuse_missing_chunks();
  if (is_whole() || !session_.volumes().seekable()) return extract({});
  const auto scope = index_.exact_scope(range_);
  if (scope) {
    may_widen_ = true;
    return extract(*scope);
  }
  if (session_.parameters().compressed()) archive_size_ = index_.size_from_last_table();
  if (!archive_size_ || position_ < *archive_size_) start_wide();
}

void RangeRead::start_wide() {
  may_widen_ = false;
  warnings_before_widening_ = session_.warnings();
  extract(index_.wide_scope(position_));
}

void RangeRead::extract(const Scope& scope) {
  const Range rest = range_between(position_, end_of(range_));
  extraction_.emplace(session_, scope, Goal{rest, is_whole()}, threads_for(rest, session_));
  if (with_progress_) report_progress_of(*extraction_, session_, range_);
}

// Better now than after hours of restoring.
void RangeRead::refuse_missing_chunks() const {
  const auto missing = Locator(session_.volumes(), session_.parameters()).missing_chunks();
  if (missing.empty()) return;
  Finding finding;
  finding.damage.kind = Damage::Kind::missing_chunk;
  finding.damage.chunk = missing.front().offset;
  finding.damage.file = file_for_missing_chunk(session_.volumes(), 0, finding.damage.chunk);
  finding.chunk_count = missing.front().length;
  finding.damage.description = cause_of(finding);
  throw error_for(finding, 0);
}

std::uint64_t authenticated_size(ReadSession& session, SeekIndex& index) {
  DiscardingSink nowhere;
  RangeRead past_the_end(session, index, {INT64_MAX, 1}, false);
  past_the_end.run(nowhere);
  return past_the_end.archive_size().value();
}

}  // namespace arc::detail
