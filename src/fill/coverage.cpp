#include "fill/coverage.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "io/platform_fill.hpp"

namespace arc::detail {

void ExtentSet::add(Range extent) {
  runs_.push_back(extent);
  if (runs_.size() - merged_ > std::max<std::size_t>(4096, merged_ / 4)) merge();
}

void ExtentSet::merge() {
  if (merged_ == runs_.size()) return;
  std::sort(runs_.begin(), runs_.end(), [](Range a, Range b) { return a.offset < b.offset; });
  merged_ = 1;
  for (const Range next : runs_) {
    Range& last = runs_[merged_ - 1];
    if (next.offset > end_of(last)) {
      runs_[merged_++] = next;
    } else {
      last = range_between(last.offset, std::max(end_of(last), end_of(next)));
    }
  }
  runs_.resize(merged_);
}

std::uint64_t ExtentSet::missing(Range extent) {
  merge();
  std::uint64_t bytes = extent.length;
  auto run = std::partition_point(runs_.begin(), runs_.end(),
                                  [&](Range other) { return end_of(other) <= extent.offset; });
  for (; run != runs_.end() && run->offset < end_of(extent); ++run) {
    bytes -= std::min(end_of(*run), end_of(extent)) - std::max(run->offset, extent.offset);
  }
  return bytes;
}

void Coverage::add(int file) {
  // 8 MiB of memory. Free space in more pieces than this is only counted.
  constexpr std::size_t most_runs = 500'000;
  if (!known_) return;
  const bool told = visit_written_extents(file, [&](Range extent, std::uint64_t /*offset*/) {
    known_ = known_ && written_.runs() < most_runs;
    if (known_) written_.add(extent);
  });
  known_ = known_ && told;
}

std::optional<std::uint64_t> Coverage::unreached() {
  std::uint64_t bytes = 0;
  known_ = known_ &&
           visit_free_extents(directory_, [&](Range free) { bytes += written_.missing(free); });
  return known_ ? std::optional(bytes) : std::nullopt;
}

}  // namespace arc::detail
