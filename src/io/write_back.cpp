#include "io/write_back.hpp"

#include "base/sizes.hpp"
#include "os/disk.hpp"

namespace arc::detail {

static constexpr std::size_t write_back_step = 8 * MiB;
/// A shorter output stays in the cache, for whoever reads it next.
static constexpr std::size_t cache_drop_step = 64 * MiB;

void WriteBack::add(const os::File& file, std::size_t count) {
  unstarted_ += count;
  if (unstarted_ < write_back_step) return;
  const std::uint64_t end = file.position().value_or(0);
  if (end == 0) return;
  if (started_.length == 0) started_.offset = end - std::min(end, unstarted_);
  // Writing out a page that is still being filled could stall the next write.
  const std::uint64_t settled = end - end % (2 * MiB);
  unstarted_ = end - settled;
  if (settled <= end_of(started_)) return;
  os::start_write_back(file, range_between(end_of(started_), settled));
  const std::uint64_t length = settled - started_.offset;
  // From the start each time, since a page that has not reached the disk yet is passed over.
  if (length / cache_drop_step > started_.length / cache_drop_step) {
    os::drop_from_cache(file, started_);
  }
  started_.length = length;
}

void WriteBack::finish(const os::File& file) const {
  if (started_.length >= cache_drop_step) os::drop_from_cache(file, started_);
}

}  // namespace arc::detail
