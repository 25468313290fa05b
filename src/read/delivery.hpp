#pragma once

#include <vector>

#include "arc/io.hpp"

namespace arc::detail {

/// The last step before the sink, and the one that keeps the promise: each byte of the range goes
/// out once and at its own offset, and whatever is skipped goes out as zeros and is listed.
class Delivery {
 public:
  Delivery(Range range, bool allow_holes);

  /// Takes authentic plaintext, at offsets that only rise. What lies outside the range is dropped.
  void put(Sink& sink, std::uint64_t offset, Bytes plaintext);

  std::uint64_t position() const { return position_; }
  const std::vector<Range>& holes() const { return holes_; }

 private:
  void skip_to(Sink& sink, std::uint64_t offset);

  std::uint64_t position_;
  std::uint64_t end_;
  bool allow_holes_;
  std::vector<Range> holes_;
};

void write_zeros(Sink& sink, std::uint64_t count);

}  // namespace arc::detail
