#include "fill/coverage.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "fill/filesystem.hpp"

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

std::vector<Range> ExtentSet::missing(Range extent) {
  merge();
  std::vector<Range> parts;
  std::uint64_t at = extent.offset;
  auto run = std::partition_point(runs_.begin(), runs_.end(),
                                  [&](Range other) { return end_of(other) <= at; });
  for (; run != runs_.end() && run->offset < end_of(extent); at = end_of(*run++)) {
    if (at < run->offset) parts.push_back(range_between(at, run->offset));
  }
  if (at < end_of(extent)) parts.push_back(range_between(at, end_of(extent)));
  return parts;
}

void Coverage::add(const os::File& file) {
  // 8 MiB of memory. Free space in more pieces than this is only counted.
  constexpr std::size_t most_runs = 500'000;
  if (!known_) return;
  const bool told = visit_file_extents(file, [&](const FileExtent& extent) {
    known_ = known_ && written_.runs() < most_runs;
    if (known_ && extent.written) written_.add(extent.on_device);
  });
  known_ = known_ && told;
}

std::vector<Range> Coverage::unwritten_parts(const os::File& file) {
  std::vector<Range> parts;
  visit_file_extents(file, [&](const FileExtent& extent) {
    for (const Range part : written_.missing(extent.on_device)) {
      parts.push_back({extent.in_file + (part.offset - extent.on_device.offset), part.length});
    }
  });
  return parts;
}

std::optional<std::uint64_t> Coverage::unreached() {
  std::uint64_t bytes = 0;
  mapped_free_ = 0;
  known_ = known_ && visit_free_extents(directory_, [&](Range free) {
             mapped_free_ += free.length;
             for (const Range part : written_.missing(free)) bytes += part.length;
           });
  return known_ ? std::optional(bytes) : std::nullopt;
}

}  // namespace arc::detail
