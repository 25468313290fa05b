#include "io/disk_reader.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#include "io/platform.hpp"
#include "io/read_ahead.hpp"

namespace arc::detail {
namespace {

/// Shorter passes, such as ranges, are better served by the cache.
constexpr std::size_t long_pass = 4 * MiB;
/// How far from each other the threads of one pass may read.
constexpr std::size_t pass_spread = 64 * MiB;
/// Much more than the kernel reads ahead, so that its doing so is not taken for a cached file.
constexpr std::size_t cache_region = 64 * MiB;
constexpr std::size_t direct_alignment = 4 * KiB;

std::int64_t read_once_at(int descriptor, std::uint64_t offset, MutableBytes out) {
  return uninterrupted(
      [&] { return ::pread(descriptor, out.data(), out.size(), static_cast<off_t>(offset)); });
}

std::int64_t read_fully_at(int descriptor, std::uint64_t offset, MutableBytes out) {
  std::size_t done = 0;
  while (done < out.size()) {
    const std::int64_t count = read_once_at(descriptor, offset + done, out.subspan(done));
    if (count < 0) return count;
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return static_cast<std::int64_t>(done);
}

}  // namespace

DiskReader::DiskReader(const Descriptor& file, const struct stat& status)
    : file_(file),
      size_(status.st_size),
      has_holes_(S_ISREG(status.st_mode) && status.st_blocks < status.st_size / 512 &&
                 platform::tells_holes_truly(file.get())),
      reads_ahead_(size_ > 2 * long_pass &&
                   (S_ISBLK(status.st_mode) || platform::gains_by_direct_reads(file.get()))) {}

std::int64_t DiskReader::read(std::uint64_t offset, MutableBytes out) const {
  const std::shared_ptr<ReadAhead> ahead = reads_ahead_ ? follow({offset, out.size()}) : nullptr;
  std::size_t done = hole_at(offset, out.size());
  std::fill_n(out.data(), done, 0);
  if (ahead) done += ahead->read(offset + done, out.subspan(done), out.size() >= direct_alignment);
  offset += done;
  out = out.subspan(done);
  if (out.empty()) return static_cast<std::int64_t>(done);

  // The cache reads up to megabytes at once, and one bad sector fails them all. A direct read fails
  // only for its own sectors, and does not wear the disk out with tries at its neighbours.
  std::optional<std::int64_t> count;
  if (ahead || has_failed_) count = read_around_cache(offset, out);
  if (!count) count = read_fully_at(file_.get(), offset, out);
  if (count < 0 && errno == EIO && !ahead && !has_failed_) {
    count = read_around_cache(offset, out).value_or(-1);
    has_failed_ = true;
    errno = EIO;
  }
  return *count < 0 ? -1 : *count + static_cast<std::int64_t>(done);
}

void DiskReader::forget() const {
  const std::lock_guard lock(mutex_);
  pass_.ahead.reset();
}

/// Gives what reads ahead, if this read is part of a long pass over what is not cached.
std::shared_ptr<ReadAhead> DiskReader::follow(Range range) const {
  const std::lock_guard lock(mutex_);
  const std::uint64_t end = end_of(range);
  const bool is_near = end + pass_spread > pass_.reached && end < pass_.reached + pass_spread;
  const bool is_glimpse = range.length < direct_alignment;
  if (range.offset == 0 || (!is_near && !is_glimpse)) pass_ = {.reached = range.offset};
  if (is_glimpse && !is_near) return nullptr;
  if (!is_glimpse && end > pass_.reached) {
    pass_.length += std::min(range.length, end - pass_.reached);
    pass_.reached = end;
  }
  if (pass_.length <= long_pass) return nullptr;

  const std::uint64_t region = std::min(pass_.reached, size_ - 1) / cache_region;
  if (std::exchange(pass_.region, region) != region) {
    const std::uint64_t start = region * cache_region;
    pass_.region_is_cached = platform::is_cached(
        file_.get(), range_between(start, std::min(size_, start + cache_region)), size_);
    if (pass_.region_is_cached) pass_.ahead.reset();
  }
  if (!pass_.region_is_cached && !pass_.ahead && direct() >= 0) {
    pass_.ahead = std::make_shared<ReadAhead>(
        [this](std::uint64_t at, MutableBytes piece) { return fetch_piece(at, piece); });
  }
  // A set's finished files stay open, and must not keep their memory.
  return end >= size_ ? std::exchange(pass_, {}).ahead : pass_.ahead;
}

// A failure is left for the read that needs those bytes to find.
std::size_t DiskReader::fetch_piece(std::uint64_t offset, MutableBytes piece) const {
  if (hole_at(offset, piece.size()) == piece.size()) return 0;
  return at_most(std::max<std::int64_t>(0, read_once_at(direct(), offset, piece)), piece.size());
}

/// The length of the hole that starts here, as far as it lies inside the file.
std::size_t DiskReader::hole_at(std::uint64_t offset, std::size_t most) const {
  if (!has_holes_) return 0;
  direct();
  const std::int64_t data = platform::find_data(again_.get(), offset);
  return data < 0 ? 0 : at_most(std::max<std::uint64_t>(data, offset) - offset, most);
}

/// As `read`, or nothing if the file cannot be read that way.
std::optional<std::int64_t> DiskReader::read_around_cache(std::uint64_t offset,
                                                          MutableBytes out) const {
  if (direct() < 0) return std::nullopt;
  Buffer memory;
  std::size_t done = 0;
  while (done < out.size()) {
    const std::size_t skip = (offset + done) % direct_alignment;
    const std::size_t wanted = std::min(out.size() - done, 256 * KiB);
    const MutableBytes sectors = memory.reserve(
        static_cast<std::size_t>(divide_up(skip + wanted, direct_alignment)) * direct_alignment);
    const std::int64_t count = read_once_at(direct(), offset + done - skip, sectors);
    if (count < 0) return errno == EIO ? std::optional(count) : std::nullopt;
    if (std::cmp_less_equal(count, skip)) break;
    const std::size_t got = at_most(count - skip, wanted);
    copy_bytes(sectors.subspan(skip, got), &out[done]);
    done += got;
  }
  return static_cast<std::int64_t>(done);
}

/// A descriptor that reads around the cache, or -1.
int DiskReader::direct() const {
  std::call_once(opened_again_, [this] {
    again_ = Descriptor(platform::open_again(file_.get(), O_RDONLY));
    is_direct_ = platform::bypass_page_cache(again_.get(), true);
  });
  return is_direct_ ? again_.get() : -1;
}

}  // namespace arc::detail
