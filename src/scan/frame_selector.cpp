#include "scan/frame_selector.hpp"

#include <utility>

#include "volume/header_search.hpp"

namespace arc::detail {

void Stretch::add_header(const Record& header) {
  constexpr std::size_t kept_at_each_end = 3;
  if (headers.size() == 2 * kept_at_each_end) headers.erase(headers.begin() + kept_at_each_end);
  headers.push_back(header);
  header_after_garbage_ |= first_garbage_.has_value();
}

void Stretch::add(const Record& record) {
  const bool garbage = record.kind == Record::Kind::garbage;
  if (garbage && !first_garbage_) first_garbage_ = {end(), record.claimed_size};
  if (record.kind == Record::Kind::header) add_header(record);
  if (record.kind == Record::Kind::frame && !stray) stray = record.prefix;
  if (const std::uint64_t solid = garbage ? record.solid_size : record.size; solid != 0) {
    solid_end = end() + solid;
  }
  size += record.size;
  clues.add(record.clues);
}

void Stretch::add(const Stretch& next) {
  for (const Record& header : next.headers) add_header(header);
  if (!first_garbage_) first_garbage_ = next.first_garbage_;
  header_after_garbage_ |= next.header_after_garbage_;
  if (!stray) stray = next.stray;
  if (next.solid_end > next.at.offset) solid_end = next.solid_end;
  size += next.size;
  clues.add(next.clues);
}

bool Stretch::looks_cut() const {
  if (stray || header_after_garbage_ || clues.forged || clues.unreadable) return false;
  return !first_garbage_ || solid_end <= first_garbage_->offset ||
         solid_end < end_of(*first_garbage_);
}

FrameSelector::FrameSelector(const Parameters& parameters, const Volumes& volumes, Location start,
                             Place from, bool look_ahead, Output output)
    : parameters_(parameters),
      volumes_(volumes),
      // More frames than a burst of 1 MiB can hold, and than parity can make up for.
      window_(look_ahead ? std::max<std::size_t>(at_most(MiB / parameters.stride() + 3, 64),
                                                 parameters.group_parity + 2)
                         : 1),
      output_(std::move(output)),
      due_(from),
      tail_(start) {}

void FrameSelector::add(Record record) {
  if (record.kind == Record::Kind::header || record.kind == Record::Kind::garbage) {
    tail_.add(record);
  } else if (record.kind == Record::Kind::frame) {
    Stretch next({record.at.part, end_of(record.stored())});
    waiting_.push_back({std::exchange(tail_, std::move(next)), std::move(record)});
    decide(false);
  } else {
    decide(true);
    Stretch next({record.at.part + 1, 0});
    output_({std::exchange(tail_, std::move(next)), std::move(record)});
  }
}

bool FrameSelector::could_count(const Record& frame) const {
  if (has_strayed_from_later_file(frame)) return false;
  return last_ ? may_follow(*last_, frame.prefix, parameters_)
               : place_of(frame.prefix, parameters_) >= due_;
}

// To take it would be to give up the files in between, which is right only if their names are
// wrong.
bool FrameSelector::has_strayed_from_later_file(const Record& frame) const {
  const std::vector<Part>& parts = volumes_.parts();
  const std::size_t part = frame.at.part;
  if (part + 1 == parts.size() || frame.prefix.chunk < parts[part + 1].chunk) return false;
  if (last_ && last_at_.part == part) return frame.prefix.chunk != last_->chunk;
  return stored_offset(frame.prefix, parameters_) != frame.at.offset || !is_misnamed(part + 1);
}

bool FrameSelector::is_misnamed(std::size_t part) const {
  if (!misnamed_ || misnamed_->first != part) {
    const auto first = early_prefix(*volumes_.open(part), parameters_, 0);
    misnamed_ = {part, first && first->chunk != volumes_.parts()[part].chunk};
  }
  return misnamed_->second;
}

// Whether it lies just where the last frame that counted says it should.
bool FrameSelector::is_in_place(const Record& frame) const {
  const Parameters& p = parameters_;
  if (!last_ || frame.at.part != last_at_.part) {
    return stored_offset(frame.prefix, p) == frame.at.offset &&
           frame.prefix.chunk == volumes_.parts()[frame.at.part].chunk.value_or(0);
  }
  std::uint64_t chunk_start = last_at_.offset - stored_offset(*last_, p);
  if (frame.prefix.chunk != last_->chunk) {
    if (frame.prefix.chunk != last_->chunk + 1 ||
        (!last_->ends_chunk() && !is_full_before(*last_, frame.prefix, p))) {
      return false;
    }
    chunk_start += stored_chunk_size(last_->ends_chunk() ? *last_ : last_of_full_chunk(p), p);
  }
  return chunk_start + stored_offset(frame.prefix, p) == frame.at.offset;
}

// Whether its group could still heal, if all were given up from what is due until `next`.
bool FrameSelector::parity_can_spare(const Prefix& passed, const Prefix& next) const {
  const Parameters& p = parameters_;
  const std::uint32_t first = group_start(next.frame, p);
  if (passed.chunk != next.chunk || group_start(passed.frame, p) != first) return false;
  const std::uint64_t from = std::max(due_, data_place(next.chunk, first, p)).rank;
  const std::uint64_t data_end = data_place(next.chunk, next.frame, p).rank + (next.parity ? 1 : 0);
  return data_end - std::min(from, data_end) + next.parity.value_or(0) <= p.group_parity;
}

// Where parity can spare the frames before one that is in place, nothing need seem to have shifted.
std::size_t FrameSelector::first_needed_up_to(std::size_t in_place) const {
  const Prefix& next = waiting_[in_place].record.prefix;
  std::size_t first = in_place;
  for (std::size_t i = 0; i < in_place; ++i) {
    const Record& frame = waiting_[i].record;
    if (could_count(frame) && may_follow(frame.prefix, next, parameters_) &&
        !parity_can_spare(frame.prefix, next) &&
        place_of(frame.prefix, parameters_) <
            place_of(waiting_[first].record.prefix, parameters_)) {
      first = i;
    }
  }
  return first;
}

// Of the frames from which the most can follow one another, the earliest.
std::size_t FrameSelector::start_of_longest_order() const {
  const auto prefix = [&](std::size_t i) -> const Prefix& { return waiting_[i].record.prefix; };
  std::vector<std::size_t> lengths(waiting_.size());
  std::size_t best = waiting_.size() - 1;
  for (std::size_t i = waiting_.size(); i-- > 0;) {
    if (!could_count(waiting_[i].record)) continue;
    for (std::size_t next = i + 1; next < waiting_.size(); ++next) {
      if (!may_follow(prefix(i), prefix(next), parameters_)) continue;
      lengths[i] = std::max(lengths[i], lengths[next]);
    }
    ++lengths[i];
    const bool is_no_later =
        place_of(prefix(i), parameters_) <= place_of(prefix(best), parameters_);
    if (lengths[i] > lengths[best] || (lengths[i] == lengths[best] && is_no_later)) best = i;
  }
  return best;
}

// While more may come, the earliest frame loses the least. At the end of a part it can be counted.
std::optional<std::size_t> FrameSelector::choose(bool final) const {
  const bool by_offset = parameters_.has_parity();
  std::size_t earliest = 0;
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    const Record& frame = waiting_[i].record;
    if (!could_count(frame)) continue;
    const Place place = place_of(frame.prefix, parameters_);
    if (by_offset && is_in_place(frame)) return first_needed_up_to(i);
    if (i == 0 && place == due_ && (!by_offset || !last_)) return i;
    if (place < place_of(waiting_[earliest].record.prefix, parameters_)) earliest = i;
  }
  if (final) return start_of_longest_order();
  if (waiting_.size() < window_) return std::nullopt;
  // If the frames on both sides of it run on in order, it is the one that has moved.
  const bool has_moved = earliest != 0 && earliest + 1 < waiting_.size() &&
                         place_of(waiting_[earliest + 1].record.prefix, parameters_) ==
                             place_after(waiting_[earliest - 1].record.prefix, parameters_);
  return has_moved ? 0 : earliest;
}

void FrameSelector::decide(bool final) {
  while (!waiting_.empty()) {
    if (!could_count(waiting_.front().record)) {
      reject_first();
      continue;
    }
    const auto chosen = choose(final);
    if (!chosen) return;
    for (std::size_t i = 0; i < *chosen; ++i) reject_first();

    Arrival next = std::move(waiting_.front());
    waiting_.pop_front();
    last_ = next.record.prefix;
    last_at_ = next.record.at;
    due_ = place_after(next.record.prefix, parameters_);
    output_(std::move(next));
  }
}

void FrameSelector::reject_first() {
  Stretch joined = std::move(waiting_.front().before);
  joined.add(waiting_.front().record);
  waiting_.pop_front();
  Stretch& next = waiting_.empty() ? tail_ : waiting_.front().before;
  joined.add(next);
  next = std::move(joined);
}

}  // namespace arc::detail
