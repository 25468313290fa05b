#include "fill/device_pass.hpp"

#include <utility>

#include "base/sizes.hpp"
#include "fill/noise.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t first_device_piece = 4 * MiB;
/// How much smaller the writes of each retry are.
constexpr std::size_t retry_ratio = 8;

std::uint64_t total_length(const std::vector<Range>& ranges) {
  std::uint64_t total = 0;
  for (const Range range : ranges) total += range.length;
  return total;
}

}  // namespace

DevicePass::DevicePass(FillRun& run, const ClaimedDevice& device)
    : run_(run),
      device_(device),
      noise_(run, nullptr, device.file.copy(), device.path),
      length_(std::min(device.size, run.allowance())) {
  noise_.bypass_cache_for(device.facts.sector_size);
}

void DevicePass::write() {
  const Stopwatch watch;
  std::uint64_t offset = 0;
  pour_noise(run_, noise_.stream(), {0, length_}, first_device_piece, [&](Bytes bytes) {
    if (!noise_.put(offset, bytes)) add_in_order(unwritable_, {offset, bytes.size()});
    offset += bytes.size();
    return true;
  });
  run_.count_writing_time(watch);
  if (!unwritable_.empty()) retry_unwritable();
  noise_.sync();
}

// A failed write can take many seconds, and a drive may not last. So all that is sound comes first,
// and each round only narrows down what the one before it left.
void DevicePass::retry_unwritable() {
  BoundedStep step(run_, "sector-step", "writing around bad sectors", 1);
  Keystream keystream = run_.keystream(noise_.stream());
  Buffer memory;
  const std::size_t sector = device_.facts.sector_size;
  for (std::size_t piece = first_device_piece; piece > sector;) {
    piece = std::max(sector, piece / retry_ratio);
    for (Range rest : std::exchange(unwritable_, {})) {
      while (rest.length != 0 && step.may_go_on()) {
        const MutableBytes bytes = memory.reserve(at_most(rest.length, piece));
        keystream.seek(rest.offset);
        keystream.generate(bytes);
        if (!noise_.put(rest.offset, bytes)) add_in_order(unwritable_, {rest.offset, bytes.size()});
        rest = {rest.offset + bytes.size(), rest.length - bytes.size()};
      }
      if (rest.length != 0) add_in_order(unwritable_, rest);
    }
  }
}

void DevicePass::verify() {
  std::vector<Range> written;
  std::uint64_t start = 0;
  for (const Range gap : unwritable_) {
    written.push_back(range_between(start, gap.offset));
    start = end_of(gap);
  }
  written.push_back(range_between(start, length_));
  noise_.verify(written);
}

std::uint64_t DevicePass::unreached() const {
  return device_.size - length_ + total_length(unwritable_);
}

void add_in_order(std::vector<Range>& ranges, Range range) {
  if (ranges.empty() || end_of(ranges.back()) < range.offset) return ranges.push_back(range);
  Range& last = ranges.back();
  last = range_between(last.offset, std::max(end_of(last), end_of(range)));
}

std::string describe_unwritable(const std::string& path, const std::vector<Range>& ranges) {
  constexpr std::size_t most_named = 8;
  std::string text =
      readable_size(total_length(ranges)) + " of " + path + " could not be written: bytes ";
  for (std::size_t i = 0; i < std::min(ranges.size(), most_named); ++i) {
    text += (i == 0 ? "" : ", ") + std::to_string(ranges[i].offset) + " to " +
            std::to_string(end_of(ranges[i]) - 1);
  }
  if (ranges.size() > most_named)
    text += ", and " + std::to_string(ranges.size() - most_named) + " more ranges";
  return text;
}

}  // namespace arc::detail
