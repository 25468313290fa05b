#include "scan/second_copy.hpp"

#include <utility>

namespace arc::detail {

SecondCopy::SecondCopy(Volumes& copy, const Volumes& first, const Parameters& parameters)
    : parameters_(parameters),
      first_(first),
      mender_(parameters, copy, &first),
      cursor_(copy, parameters, {}, &mender_),
      selector_(parameters, copy, {}, {}, true, [this](Arrival arrival) {
        if (arrival.record.kind == Record::Kind::frame) ready_.push_back(std::move(arrival.record));
      }) {}

const Record* SecondCopy::peek() {
  while (ready_.empty()) {
    auto record = cursor_.next();
    if (!record) return nullptr;
    selector_.add(std::move(*record));
  }
  return &ready_.front();
}

void SecondCopy::fill_in_before(Arrival arrival, const FrameSelector::Output& output) {
  const Parameters& p = parameters_;
  const bool is_frame = arrival.record.kind == Record::Kind::frame;
  if (superseded_) {
    superseded_->add(arrival.before);
    arrival.before = *std::exchange(superseded_, std::nullopt);
  }
  const Prefix& prefix = arrival.record.prefix;
  if (is_frame && last_ && (prefix.chunk == closed_chunk_ || !may_follow(*last_, prefix, p))) {
    superseded_ = std::move(arrival.before);
    return superseded_->add(arrival.record);
  }
  Place limit{Range::to_end, 0};
  if (is_frame) {
    limit = place_of(prefix, p);
  } else if (arrival.record.kind == Record::Kind::part_end) {
    const std::uint32_t named = first_.parts()[arrival.record.at.part].chunk.value_or(0);
    limit = {std::uint64_t{std::max(named, last_ ? last_->chunk : 0)} + 1, 0};
  }
  while (!last_ ? limit > Place{} : limit > place_after(*last_, p)) {
    if (last_ && last_->ends_archive() && place_after(*last_, p).chunk != last_->chunk) break;
    const Record* offered = peek();
    if (offered == nullptr || place_of(offered->prefix, p) >= limit) break;
    Record frame = std::move(ready_.front());
    ready_.pop_front();
    if (last_ && !may_follow(*last_, frame.prefix, p)) continue;
    if (is_frame && !may_follow(frame.prefix, prefix, p)) continue;
    last_ = frame.prefix;
    frame.at = arrival.before.at;
    frame.mended = true;
    output({Stretch(frame.at), std::move(frame), false});
  }
  if (is_frame) last_ = prefix;
  if (!is_frame && last_ && last_->ends_chunk()) closed_chunk_ = last_->chunk;
  output(std::move(arrival));
}

}  // namespace arc::detail
