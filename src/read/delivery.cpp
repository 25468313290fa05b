#include "read/delivery.hpp"

#include "arc/error.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"

namespace arc::detail {

Delivery::Delivery(Range range, bool allow_holes)
    : position_(range.offset), end_(end_of(range)), allow_holes_(allow_holes) {}

void Delivery::put(Sink& sink, std::uint64_t offset, Bytes plaintext) {
  skip_to(sink, std::min(offset, end_));
  const std::uint64_t end = std::min(offset + plaintext.size(), end_);
  if (end <= position_) return;
  sink.write(plaintext.subspan(static_cast<std::size_t>(position_ - offset),
                               static_cast<std::size_t>(end - position_)));
  position_ = end;
}

void Delivery::skip_to(Sink& sink, std::uint64_t offset) {
  if (offset <= position_) return;
  if (!allow_holes_) {
    throw Error(Code::damaged, "plaintext is lost at offset " + std::to_string(position_), {},
                position_);
  }
  if (holes_.empty() || end_of(holes_.back()) != position_) holes_.push_back({position_, 0});
  holes_.back().length += offset - position_;
  write_zeros(sink, offset - position_);
  position_ = offset;
}

void write_zeros(Sink& sink, std::uint64_t count) {
  const ByteVector zeros(at_most(count, 256 * KiB));
  for (; count != 0; count -= at_most(count, zeros.size())) {
    sink.write(Bytes(zeros).first(at_most(count, zeros.size())));
  }
}

}  // namespace arc::detail
