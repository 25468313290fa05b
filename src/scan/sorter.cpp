#include "scan/sorter.hpp"

#include <utility>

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

Sorter::Sorter(const Parameters& parameters, Location start, Place from, bool look_ahead,
               Output output)
    : parameters_(parameters),
      // More frames than a burst of 1 MiB can hold, and than parity can make up for.
      window_(look_ahead ? std::max<std::size_t>(at_most(MiB / parameters.stride() + 3, 64),
                                                 parameters.group_parity + 2)
                         : 1),
      output_(std::move(output)),
      due_(from),
      tail_(start) {}

void Sorter::add(Record record) {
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

bool Sorter::could_count(const Prefix& prefix) const {
  return last_ ? may_follow(*last_, prefix, parameters_) : place_of(prefix, parameters_) >= due_;
}

void Sorter::decide(bool final) {
  while (!waiting_.empty()) {
    if (!could_count(waiting_.front().record.prefix)) {
      reject_first();
      continue;
    }
    std::size_t best = 0;
    Place earliest = place_of(waiting_.front().record.prefix, parameters_);
    for (std::size_t i = 1; i < waiting_.size() && earliest != due_; ++i) {
      const Prefix& prefix = waiting_[i].record.prefix;
      if (could_count(prefix) && place_of(prefix, parameters_) < earliest) {
        best = i;
        earliest = place_of(prefix, parameters_);
      }
    }
    if (earliest != due_ && !final && waiting_.size() < window_) return;
    while (best-- > 0) reject_first();

    Arrival next = std::move(waiting_.front());
    waiting_.pop_front();
    last_ = next.record.prefix;
    due_ = place_after(next.record.prefix, parameters_);
    output_(std::move(next));
  }
}

void Sorter::reject_first() {
  Stretch joined = std::move(waiting_.front().before);
  joined.add(waiting_.front().record);
  waiting_.pop_front();
  Stretch& next = waiting_.empty() ? tail_ : waiting_.front().before;
  joined.add(next);
  next = std::move(joined);
}

}  // namespace arc::detail
