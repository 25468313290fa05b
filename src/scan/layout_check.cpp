#include "scan/layout_check.hpp"

#include <utility>

#include "volume/window.hpp"

namespace arc::detail {
namespace {

using Kind = Damage::Kind;

bool is_lost_frames(const Piece& piece) {
  return piece.kind != Kind::header && piece.state == Piece::State::lost;
}

/// A header copy that has shifted may be the only one, so no rebuilt frame may be written over it.
bool would_cover_header(const Piece& piece, const Stretch& stretch) {
  if (piece.state != Piece::State::restored || !piece.at) return false;
  const Range place{piece.at->offset, piece.size.value_or(0)};
  return std::any_of(stretch.headers.begin(), stretch.headers.end(),
                     [&](const Record& header) { return overlaps_any({place}, header.stored()); });
}

/// Lets a run of neighbouring frames with one fate be reported once.
bool extend_finding(Finding& run, const Finding& next) {
  Damage& damage = run.damage;
  if (damage.kind != next.damage.kind || damage.kind == Kind::header ||
      damage.chunk != next.damage.chunk || damage.repairable != next.damage.repairable ||
      run.in_place != next.in_place) {
    return false;
  }
  damage.stored = range_between(damage.stored.offset, end_of(next.damage.stored));
  if (damage.plaintext && next.damage.plaintext) {
    damage.plaintext = range_between(damage.plaintext->offset, end_of(*next.damage.plaintext));
  }
  return true;
}

}  // namespace

void LayoutCheck::add(const Arrival& arrival) {
  const Record& record = arrival.record;
  if (record.kind == Record::Kind::stop) return;
  if (record.kind != Record::Kind::frame) {
    settle_part_end(arrival.before, record.kind == Record::Kind::last_part_end);
    return;
  }
  const Prefix& prefix = record.prefix;
  if (prefix.annex) annex_from_ = std::min<std::uint64_t>(annex_from_, prefix.chunk);
  if (prefix.ending == Ending::data) annex_from_ = std::uint64_t{prefix.chunk} + 1;
  expect_frame(prefix);
  Piece frame{prefix.parity ? Kind::parity : Kind::data, Piece::State::restored, prefix.chunk};
  frame.size = record.size;
  frame.record = record;
  if (!prefix.parity) {
    frame.plaintext = plaintext_of(prefix.chunk, prefix.frame, body_end(prefix, parameters_));
  }
  if (arrival.stored_here) {
    settle_before_frame(arrival.before, record.at);
    if (!record.mended) frame.state = Piece::State::intact;
    frame.at = record.at;
  }
  expected_.push_back(std::move(frame));
  // Another copy may supply any number of frames in a row, and they cannot all be held.
  const std::size_t most_held = 2 * (parameters_.group_parity + MiB / parameters_.stride() + 4);
  if (arrival.stored_here || expected_.size() > most_held) publish_expected(Stretch(record.at));
}

Range LayoutCheck::plaintext_of(std::uint64_t chunk, std::uint32_t first_frame,
                                std::uint64_t body_end) const {
  const Parameters& p = parameters_;
  const std::uint64_t start = chunk * p.chunk_size;
  if (p.compressed()) return {start, p.chunk_size};
  return range_between(start + std::uint64_t{first_frame} * p.frame_size,
                       start + std::min(body_end, p.chunk_size));
}

void LayoutCheck::expect_frame(const Prefix& prefix) {
  const Parameters& p = parameters_;
  if (!anchored_ && !last_) {
    in_chunk_ = true;
    chunk_ = prefix.chunk;
    offset_ = stored_offset(prefix, p);
  } else if (in_chunk_ && last_ && prefix.chunk != chunk_) {
    if (last_->ends_chunk() || is_full_before(*last_, prefix, p)) {
      expect_chunk_end(last_->ends_chunk() ? *last_ : last_of_full_chunk(p));
    } else {
      expect_lost(std::nullopt, UINT32_MAX);
      in_chunk_ = false;
      ++chunk_;
    }
  }
  if (!in_chunk_) {
    expect_missing_before(prefix.chunk);
    in_chunk_ = true;
    offset_ = next_frame_ = 0;
  }
  expect_until(stored_offset(prefix, p), prefix, prefix.frame + (prefix.parity ? 1 : 0));
  offset_ += stored_size(prefix, p);
  next_frame_ = prefix.frame + 1;
  last_ = prefix;
}

void LayoutCheck::expect_missing_before(std::uint64_t chunk) {
  if (chunk > chunk_) {
    Piece missing{Kind::missing_chunk, Piece::State::lost, chunk_, chunk - chunk_};
    missing.plaintext = {chunk_ * parameters_.chunk_size,
                         (chunk - chunk_) * parameters_.chunk_size};
    expected_.push_back(std::move(missing));
  }
  chunk_ = chunk;
}

// `data_end` is the number after the last data frame that lies before `offset`.
void LayoutCheck::expect_until(std::uint64_t offset, const Prefix& known, std::uint32_t data_end) {
  const Parameters& p = parameters_;
  if (offset_ == 0) expect_header();
  const std::uint64_t middle = middle_header_offset(known, p);
  if (p.has_parity() && offset_ <= middle && middle < offset) {
    if (offset_ < middle) expect_lost(middle - offset_, std::min(data_end, p.group_data));
    expect_header();
  }
  if (offset_ < offset) expect_lost(offset - offset_, data_end);
}

void LayoutCheck::expect_chunk_end(const Prefix& last) {
  const std::uint64_t size = stored_chunk_size(last, parameters_);
  expect_until(size - parameters_.header_size, last, last.frame + 1);
  expect_header();
  in_chunk_ = false;
  ++chunk_;
}

void LayoutCheck::expect_lost(std::optional<std::uint64_t> size, std::uint32_t data_end) {
  Piece lost{Kind::parity, Piece::State::lost, chunk_, 1, size};
  if (next_frame_ < data_end) {
    lost.kind = Kind::data;
    lost.plaintext =
        plaintext_of(chunk_, next_frame_, std::uint64_t{data_end} * parameters_.frame_size);
    next_frame_ = data_end;
  }
  offset_ += size.value_or(0);
  expected_.push_back(std::move(lost));
}

void LayoutCheck::expect_header() {
  expected_.push_back({Kind::header, Piece::State::lost, chunk_, 1, parameters_.header_size});
  offset_ += parameters_.header_size;
}

std::uint64_t LayoutCheck::expected_size() const {
  std::uint64_t total = 0;
  for (const Piece& piece : expected_) total += piece.size.value_or(0);
  return total;
}

void LayoutCheck::settle_before_frame(const Stretch& stretch, Location frame) {
  const std::uint64_t known = expected_size();
  if (!std::exchange(anchored_, true)) {
    place_expected(stretch, Location{frame.part, frame.offset - std::min(known, frame.offset)});
    publish_expected(stretch);
    return;
  }
  // What has no known size takes up the slack. If there is some, chunks are spoilt, not missing.
  const auto elastic = std::find_if(expected_.begin(), expected_.end(),
                                    [](const Piece& piece) { return !piece.size; });
  if (elastic != expected_.end() && stretch.size > known) {
    elastic->size = stretch.size - known;
    elastic->kind = Kind::data;
  }
  const bool in_place = expected_size() == stretch.size;
  const bool only_headers = std::all_of(expected_.begin(), expected_.end(), [](const Piece& piece) {
    return piece.kind == Kind::header;
  });
  if (only_headers && stretch.size > known) {
    report_extra(stretch, range_between(stretch.at.offset + known, stretch.end()), chunk_);
  }
  place_expected(stretch, in_place ? std::optional(stretch.at) : std::nullopt);
  publish_expected(stretch);
}

void LayoutCheck::settle_part_end(const Stretch& stretch, bool last_part) {
  const bool chunk_is_whole = in_chunk_ && last_ && last_->ends_chunk();
  if (chunk_is_whole) expect_chunk_end(*last_);
  const std::uint64_t end = stretch.at.offset + expected_size();
  place_expected(stretch, end_is_doubtful(stretch) ? std::nullopt : std::optional(stretch.at));
  const bool cut_then_padded = end < stretch.end() && stretch.solid_end < end;
  if (chunk_is_whole && (end > stretch.end() || cut_then_padded)) {
    settle_cut_chunk(stretch);
  } else {
    publish_expected(stretch);
  }

  const Range rest = range_between(std::min(end, stretch.end()), stretch.end());
  if (archive_ended() || (chunk_is_whole && stretch.at.part + 1 < volumes_.parts().size())) {
    if (stretch.solid_end > rest.offset) report_extra(stretch, rest, chunk_ - 1);
  } else {
    settle_unfinished(stretch, rest, last_part);
  }
}

// Whether writing what is expected at the end of a part could destroy something sound.
bool LayoutCheck::end_is_doubtful(const Stretch& stretch) const {
  if (stretch.size == expected_size()) return false;
  if (stretch.size > expected_size() && (stretch.stray || stretch.clues.foreign)) return true;
  std::uint64_t offset = stretch.at.offset;
  for (const Piece& piece : expected_) {
    const Range place{offset, piece.size.value_or(0)};
    const auto is_in_the_way = [&](const Record& header) {
      return header.stored() != place && overlaps_any({place}, header.stored());
    };
    if (std::any_of(stretch.headers.begin(), stretch.headers.end(), is_in_the_way)) {
      return true;
    }
    offset = end_of(place);
  }
  return false;
}

// All of the chunk's data is accounted for, but its file ends in the parity or a header.
void LayoutCheck::settle_cut_chunk(const Stretch& stretch) {
  Finding cut = finding_for({Kind::cut, Piece::State::restored, chunk_ - 1}, stretch);
  cut.damage.stored = {std::min(stretch.solid_end, stretch.end()), 0};
  cut.damage.repairable = std::none_of(expected_.begin(), expected_.end(), is_lost_frames);
  cut.inner_cut = stretch.at.part + 1 < volumes_.parts().size() && !archive_ended();
  cut.in_place = std::all_of(expected_.begin(), expected_.end(),
                             [](const Piece& piece) { return piece.at.has_value(); });
  publish_expected(stretch, stretch.solid_end);
  report(std::move(cut));
}

void LayoutCheck::settle_unfinished(const Stretch& stretch, Range rest, bool last_part) {
  const Part& part = volumes_.parts()[stretch.at.part];
  const bool without_frames = stretch.at.offset == 0;
  if (!in_chunk_ && without_frames && stretch.stray) {
    report_extra(stretch, rest, stretch.stray->chunk);
    if (last_part)
      settle_unfinished(Stretch({stretch.at.part, stretch.end()}), {stretch.end(), 0}, true);
    return;
  }
  if (!in_chunk_) {
    next_frame_ = 0;
    if (without_frames && part.chunk)
      expect_missing_before(std::max<std::uint64_t>(*part.chunk, chunk_));
    publish_expected(Stretch(stretch.at));
  }
  const bool is_blank = stretch.solid_end <= rest.offset;
  // Within a chunk, a header that follows the data shows that it was frames that went missing.
  const bool before_middle = last_ && last_->frame < parameters_.group_data;
  const bool is_closed = in_chunk_ && stretch.headers.size() > (before_middle ? 1U : 0U);
  Piece lost{is_blank || (stretch.looks_cut() && !is_closed) ? Kind::cut : Kind::data,
             Piece::State::lost, chunk_};
  if (is_blank && !in_chunk_ && !without_frames) {
    lost.kind = Kind::missing_chunk;
    lost.chunk_count = Range::to_end;
  }
  lost.at = {stretch.at.part, rest.offset};
  lost.size = lost.kind == Kind::data ? rest.length
                                      : std::max(stretch.solid_end, rest.offset) - rest.offset;
  lost.plaintext = plaintext_of(chunk_, next_frame_, parameters_.chunk_size);
  if (last_part) lost.plaintext->length = Range::to_end;
  expected_.push_back(std::move(lost));
  publish_expected(stretch);
  in_chunk_ = false;
  ++chunk_;
}

// Gives each piece its location, and each expected header copy the one that was found for it.
void LayoutCheck::place_expected(const Stretch& stretch, std::optional<Location> start) {
  auto found = stretch.headers.begin();
  for (Piece& piece : expected_) {
    piece.at = start;
    if (start) start->offset += piece.size.value_or(0);
    if (would_cover_header(piece, stretch)) piece.at.reset();
    if (piece.kind != Kind::header) continue;
    // A chunk whose file is missing must not take the first header of the next.
    if (!piece.at && piece.chunk < volumes_.parts()[stretch.at.part].chunk) continue;
    while (piece.at && found != stretch.headers.end() && found->at.offset < piece.at->offset)
      ++found;
    if (found == stretch.headers.end() || (piece.at && found->at.offset != piece.at->offset))
      continue;
    piece.record = *found++;
    piece.state = piece.record.mended ? Piece::State::restored : Piece::State::intact;
    piece.at = piece.record.at;
  }
}

// Pieces that reach past `judge_before` are covered by a finding of the caller's.
void LayoutCheck::publish_expected(const Stretch& stretch, std::uint64_t judge_before) {
  std::vector<Finding> findings;
  for (const Piece& piece : expected_) {
    listener_.on_piece(piece);
    if (piece.state == Piece::State::intact) continue;
    if (piece.at && piece.at->offset + piece.size.value_or(0) > judge_before) continue;
    Finding finding = finding_for(piece, stretch);
    if (findings.empty() || !extend_finding(findings.back(), finding)) {
      findings.push_back(std::move(finding));
    }
  }
  expected_.clear();
  for (Finding& finding : findings) report(std::move(finding));
}

Finding LayoutCheck::finding_for(const Piece& piece, const Stretch& stretch) const {
  Finding finding;
  Damage& damage = finding.damage;
  damage.kind = piece.kind;
  const Part& part = volumes_.parts()[stretch.at.part];
  if (volumes_.is_chunk_set() && piece.kind != Kind::extra_bytes && part.chunk != piece.chunk) {
    damage.file = file_for_missing_chunk(volumes_, stretch.at.part, piece.chunk);
    damage.stored = {0, 0};
  } else {
    damage.file = part.name;
    damage.stored = piece.at ? Range{piece.at->offset, piece.size.value_or(0)}
                             : Range{stretch.at.offset, stretch.size};
  }
  finding.compressed = parameters_.compressed();
  damage.chunk = piece.chunk;
  finding.in_annex = piece.chunk >= annex_from_;
  if (!finding.in_annex) damage.plaintext = piece.plaintext;
  damage.repairable = !is_lost_frames(piece);
  finding.chunk_count = piece.chunk_count;
  finding.in_place = piece.at.has_value();
  finding.clues = stretch.clues;
  finding.clues.add(piece.record.clues);
  return finding;
}

void LayoutCheck::report_extra(const Stretch& stretch, Range stored, std::uint64_t chunk) {
  Finding extra = finding_for({Kind::extra_bytes, Piece::State::restored, chunk}, stretch);
  extra.damage.stored = stored;
  extra.trailing = archive_ended() && !in_chunk_;
  extra.foreign_file = stretch.clues.foreign && volumes_.is_chunk_set() && stored.offset == 0;
  if (stored.offset == 0 && stretch.stray && goes_on_past_the_end(*stretch.stray)) {
    // Nothing shows which is the abandoned one, so neither may be dropped.
    extra.damage.kind = Kind::broken_link;
    extra.damage.repairable = extra.in_annex = extra.trailing = false;
  } else if (stretch.stray) {
    extra.damage.description =
        "frames of chunk " + std::to_string(stretch.stray->chunk) + " are repeated or out of order";
  }
  report(std::move(extra));
}

bool LayoutCheck::goes_on_past_the_end(const Prefix& stray) const {
  return last_ && stray.chunk > last_->chunk &&
         (archive_ended() || ((last_->annex || last_->ends_content()) && !stray.annex));
}

void LayoutCheck::report(Finding finding) {
  if (finding.damage.description.empty()) finding.damage.description = cause_of(finding);
  listener_.on_finding(finding);
}

}  // namespace arc::detail
