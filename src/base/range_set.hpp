#pragma once

#include <map>

#include "base/sizes.hpp"

namespace arc::detail {

/// A set of offsets, kept as runs.
class RangeSet {
 public:
  void add(Range range) {
    std::uint64_t begin = range.offset;
    std::uint64_t end = end_of(range);
    if (begin == end) return;
    for (auto run = starts_by_end_.lower_bound(begin);
         run != starts_by_end_.end() && run->second <= end; run = starts_by_end_.erase(run)) {
      begin = std::min(begin, run->second);
      end = std::max(end, run->first);
    }
    starts_by_end_.emplace(end, begin);
  }

  /// The first run that ends after `offset`. If there is none, it starts at `Range::to_end`.
  Range next(std::uint64_t offset) const {
    const auto run = starts_by_end_.upper_bound(offset);
    if (run == starts_by_end_.end()) return {Range::to_end, 0};
    return range_between(run->second, run->first);
  }

 private:
  std::map<std::uint64_t, std::uint64_t> starts_by_end_;
};

}  // namespace arc::detail
