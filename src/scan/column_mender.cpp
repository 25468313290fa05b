#include "scan/column_mender.hpp"

#include <utility>

#include "scan/scanner.hpp"

namespace arc::detail {
namespace {

bool is_garbage(const Record& record) {
  return record.kind == Record::Kind::garbage;
}

std::uint64_t full_group_size(const Parameters& p) {
  return std::uint64_t{p.group_data + p.group_parity} * p.stride();
}

Record part_of_garbage(Record garbage, Range part, const Parameters& parameters) {
  garbage.bytes = garbage.bytes.subspan(static_cast<std::size_t>(part.offset - garbage.at.offset),
                                        static_cast<std::size_t>(part.length));
  garbage.at.offset = part.offset;
  garbage.size = part.length;
  garbage.claimed_size = claimed_size(garbage.bytes, parameters);
  garbage.reject();
  return garbage;
}

}  // namespace

void ColumnMender::add(Record record) {
  const Parameters& p = parameters_;
  if (!p.has_parity()) return output_(std::move(record));
  if (record.kind != Record::Kind::frame && !is_garbage(record)) {
    settle();
    pass_until(Range::to_end);
    return output_(std::move(record));
  }
  const std::uint64_t end = end_of(record.stored());
  seen_ += record.size;
  if (const auto prefix = is_garbage(record) ? parse_prefix(record.bytes, p) : record.prefix) {
    sight(*prefix, record.at.offset, !is_garbage(record));
  }
  keep(std::move(record));
  if (!group_) {
    pass_until(end - std::min(end, full_group_size(p)));
  } else if (const std::uint64_t group_end = group_->end(p); end >= group_end) {
    settle();
    pass_until(group_end);
  }
}

// A damaged frame's prefix serves until a sound one is seen.
void ColumnMender::sight(const Prefix& prefix, std::uint64_t offset, bool is_sound) {
  const GroupSighting sighting{prefix, offset, is_sound};
  if (group_ && !is_sound) return;
  if (group_ && !group_->is_of(prefix, parameters_)) settle();
  if (!group_) pass_until(sighting.start(parameters_));
  group_ = sighting;
}

void ColumnMender::keep(Record record) {
  if (waiting_.empty() && !is_garbage(record)) {
    // Frames that come again and again would never end their group.
    if (passed_.size() == parameters_.group_data + parameters_.group_parity) passed_.clear();
    passed_.emplace_back(record).opened.reset();
    return output_(std::move(record));
  }
  record.opened.reset();
  waiting_.push_back(std::move(record));
  const std::uint64_t end = end_of(waiting_.back().stored());
  pass_until(end - std::min(end, full_group_size(parameters_) + MiB));
}

void ColumnMender::settle() {
  Batch healed;
  // False prefixes could start any number of groups, so the work is paid out of the bytes seen.
  if (group_ && !waiting_.empty() && spent_ <= 2 * seen_) {
    GroupRemains remains(parameters_, *group_, passed_, waiting_);
    healed.records = remains.heal(checker_, volumes_);
    spent_ += remains.cost();
  }
  group_.reset();
  passed_.clear();
  for (Record& frame : std::exchange(healed.records, {})) {
    healed.records = {std::move(frame)};
    checker_.check(healed);
    healed.records.front().opened.reset();
    put_in_place(std::move(healed.records.front()));
  }
}

void ColumnMender::put_in_place(Record frame) {
  const Range place = frame.stored();
  const auto first = std::ranges::find_if(
      waiting_, [&](const Record& record) { return end_of(record.stored()) > place.offset; });
  const auto last = std::find_if(first, waiting_.end(), [&](const Record& record) {
    return record.at.offset >= end_of(place);
  });
  if (first == last || !std::all_of(first, last, is_garbage)) return;
  for (auto covered = first; covered != last; ++covered) {
    frame.clues.unreadable |= covered->clues.unreadable;
  }
  std::vector<Record> pieces;
  if (first->at.offset < place.offset) {
    pieces.push_back(
        part_of_garbage(*first, range_between(first->at.offset, place.offset), parameters_));
  }
  pieces.push_back(std::move(frame));
  if (const Record& back = *std::prev(last); end_of(back.stored()) > end_of(place)) {
    pieces.push_back(
        part_of_garbage(back, range_between(end_of(place), end_of(back.stored())), parameters_));
  }
  waiting_.insert(waiting_.erase(first, last), pieces.begin(), pieces.end());
}

// Only garbage that reaches past `offset` can still be healed, and it holds up what follows.
void ColumnMender::pass_until(std::uint64_t offset) {
  while (!waiting_.empty() &&
         (!is_garbage(waiting_.front()) || end_of(waiting_.front().stored()) <= offset)) {
    Record record = std::move(waiting_.front());
    waiting_.pop_front();
    output_(std::move(record));
  }
}

}  // namespace arc::detail
