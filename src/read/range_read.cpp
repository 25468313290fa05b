#include "read/range_read.hpp"

#include <utility>

#include "base/options.hpp"

namespace arc::detail {

unsigned threads_for(Range range, const ReadSession& session) {
  const Parameters& p = session.parameters();
  const bool is_small =
      range.length <= std::max(frames_per_batch(p) * p.frame_size, p.block_size) ||
      session.volumes().size().value_or(Range::to_end) <= 4 * p.header_size;
  return is_small ? 1 : team_size(session.context().threads);
}

void report_progress_of(Extraction& extraction, ReadSession& session, const Gate& gate,
                        Range range) {
  extraction.on_progress = [&extraction, &session, &gate, range] {
    if (range == Range{}) {
      session.report_progress(extraction.stored_bytes(), session.volumes().size());
    } else {
      session.report_progress(gate.rest().offset - range.offset, end_of(range) == Range::to_end
                                                                     ? std::nullopt
                                                                     : std::optional(range.length));
    }
  };
}

RangeRead::RangeRead(ReadSession& session, SeekIndex& index, Gate& gate, bool with_progress)
    : session_(&session),
      index_(&index),
      gate_(gate),
      range_(gate.rest()),
      with_progress_(with_progress),
      known_damage_(session.volumes().remember_damage()) {}

bool RangeRead::run(std::uint64_t pause_after) {
  if (!std::exchange(started_, true)) start();
  while (extraction_) {
    extraction_->run(pause_after);
    if (!extraction_->finished()) return true;
    const bool advanced = gate_.rest().offset > extracting_from_;
    const std::optional<Error> failure = extraction_->failure();
    extraction_.reset();
    if (failure) {
      // A scan that skips holes would give up what spares can heal. And once they have been needed,
      // a wider scan costs more than they do.
      const bool spares_first =
          stage_ == Stage::exact && (gate_.skips_holes() || session_->has_turned_to_spares());
      const bool goes_on = (!spares_first && try_again(advanced)) ||
                           (!gate_.refusal() && turn_to_spares(failure->what())) ||
                           (spares_first && try_again(advanced));
      if (!goes_on) throw Error(*failure);
    }
    if (!failure && advanced && warnings_before_widening_ == session_->warnings()) {
      session_->warn(session_->volumes().name() +
                     " is damaged or cut near the range, which is intact; run " + option::verify);
    }
  }
  if (const auto doubt = doubt_about_end(*session_, gate_)) throw Error(*doubt);
  return false;
}

void RangeRead::start() {
  if (is_whole() && gate_.skips_holes() && turn_to_spares({})) return;
  if (const auto missing = is_whole() && !gate_.skips_holes() ? missing_chunks() : std::nullopt) {
    if (turn_to_spares(missing->what())) return;
    throw Error(*missing);
  }
  if (!session_->volumes().seekable()) return extract({});
  if (is_whole()) {
    return extract(gate_.rest().offset == 0 ? Scope{} : wide_scope(Locator::Care::usual));
  }
  const auto scope = gate_.reads_annex() ? index_->exact_annex_scope(chunk_due())
                                         : index_->exact_scope(gate_.rest());
  if (!scope && gate_.skips_holes() && turn_to_spares({})) return;
  if (!scope) return start_wide();
  stage_ = Stage::exact;
  extract(*scope);
}

bool RangeRead::turn_to_spares(const std::string& cause) {
  SeekIndex* const healed = index_->with_spares(cause);
  if (healed == nullptr) return false;
  index_ = healed;
  session_ = &healed->session();
  warnings_before_widening_.reset();
  start();
  return true;
}

Scope RangeRead::wide_scope(Locator::Care care) const {
  return gate_.reads_annex() ? index_->wide_annex_scope(chunk_due(), care)
                             : index_->wide_scope(gate_.rest().offset, care);
}

void RangeRead::start_wide() {
  stage_ = gate_.skips_holes() ? Stage::last : Stage::wide;
  warnings_before_widening_ = session_->warnings();
  extract(gate_.skips_holes() ? index_->scope_across_damage(gate_.rest().offset)
                              : wide_scope(Locator::Care::usual));
}

bool RangeRead::try_again(bool has_advanced) {
  if (stage_ == Stage::last) return false;
  if (stage_ == Stage::exact) {
    start_wide();
    return true;
  }
  stage_ = Stage::last;
  // Without parity, frames that begin well and then fall out of order fail a whole read too.
  if (has_advanced && !session_->parameters().has_parity()) return false;
  // Where nothing has misled the search, another scan would fail as this one has.
  const Scope wary = wide_scope(Locator::Care::wary);
  if (wary.region.begin == wide_scope(Locator::Care::usual).region.begin) return false;
  extract(wary);
  return true;
}

void RangeRead::extract(const Scope& scope) {
  extracting_from_ = gate_.rest().offset;
  const Goal goal{is_whole(), gate_.skips_holes() && stage_ != Stage::exact};
  extraction_.emplace(*session_, scope, gate_, goal, threads_for(gate_.rest(), *session_));
  extraction_->on_loss = on_loss;
  if (stage_ != Stage::exact && !gate_.reads_annex()) {
    extraction_->on_block_start = [this](std::uint64_t offset, std::uint32_t frame) {
      index_->note_block_start(offset, frame);
    };
  }
  if (with_progress_) report_progress_of(*extraction_, *session_, gate_, range_);
}

// Better now than after hours of restoring.
std::optional<Error> RangeRead::missing_chunks() const {
  const Locator locator(session_->volumes(), session_->parameters());
  const auto missing = locator.missing_chunks();
  if (missing.empty()) return std::nullopt;
  if (session_->parameters().has_annex() && missing.front().offset != 0) {
    const auto before = locator.last_at_or_before({missing.front().offset - 1, Range::to_end});
    if (before && (before->prefix.annex || before->prefix.ends_content())) return std::nullopt;
  }
  Finding finding;
  finding.damage.kind = Damage::Kind::missing_chunk;
  finding.damage.chunk = missing.front().offset;
  finding.damage.file = file_for_missing_chunk(session_->volumes(), 0, finding.damage.chunk);
  finding.chunk_count = missing.front().length;
  finding.damage.description = cause_of(finding);
  return error_for(finding, 0);
}

// A foreign chunk 0 may be a whole small archive, and must not cut the true one short unnoticed.
std::optional<Error> doubt_about_end(const ReadSession& session, const Gate& gate) {
  const auto size = gate.size();
  if (!size || gate.rest().length == 0 || gate.reads_annex()) return std::nullopt;
  return session.files_after(session.parameters().last_chunk_of(*size));
}

std::uint64_t authenticated_size(ReadSession& session, SeekIndex& index) {
  Gate past_the_end(session.unlocked(), {INT64_MAX, 1});
  RangeRead(session, index, past_the_end, false).run();
  return past_the_end.size().value();
}

}  // namespace arc::detail
