#include "io/disk_reader.hpp"

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#include "io/read_ahead.hpp"
#include "os/disk.hpp"

namespace arc::detail {
namespace {

/// Shorter passes, such as ranges, are better served by the cache.
constexpr std::size_t long_pass = 4 * MiB;
/// How far from each other the threads of one pass may read.
constexpr std::size_t pass_spread = 64 * MiB;
/// Much more than the kernel reads ahead, so that its doing so is not taken for a cached file.
constexpr std::size_t cache_region = 64 * MiB;
constexpr std::size_t direct_alignment = 4 * KiB;

}  // namespace

DiskReader::DiskReader(const os::File& file, const os::Status& status)
    : file_(file),
      size_(status.size),
      has_holes_(status.kind == os::FileKind::regular && status.stored / 512 < size_ / 512 &&
                 os::tells_holes_truly(file)),
      reads_ahead_(size_ > 2 * long_pass &&
                   (status.kind == os::FileKind::disk || os::gains_by_direct_reads(file))) {}

os::Transfer DiskReader::read(std::uint64_t offset, MutableBytes out) const {
  const std::shared_ptr<ReadAhead> ahead = reads_ahead_ ? follow({offset, out.size()}) : nullptr;
  std::size_t done = hole_at(offset, out.size());
  std::fill_n(out.data(), done, 0);
  if (ahead) done += ahead->read(offset + done, out.subspan(done), out.size() >= direct_alignment);
  offset += done;
  out = out.subspan(done);
  if (out.empty()) return {done};

  // The cache reads up to megabytes at once, and one bad sector fails them all. A direct read fails
  // only for its own sectors, and does not wear the disk out with tries at its neighbours.
  std::optional<os::Transfer> rest;
  if (ahead || has_failed_) rest = read_around_cache(offset, out);
  if (!rest) rest = file_.read_at(offset, out);
  if (rest->failure == std::errc::io_error && !ahead && !has_failed_) {
    rest = read_around_cache(offset, out).value_or(*rest);
    has_failed_ = true;
  }
  return {done + rest->count, rest->failure};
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
    pass_.region_is_cached =
        os::is_cached(file_, range_between(start, std::min(size_, start + cache_region)), size_);
    if (pass_.region_is_cached) pass_.ahead.reset();
  }
  if (!pass_.region_is_cached && !pass_.ahead && can_read_directly()) {
    pass_.ahead = std::make_shared<ReadAhead>(
        [this](std::uint64_t at, MutableBytes piece) { return fetch_piece(at, piece); });
  }
  // A set's finished files stay open, and must not keep their memory.
  return end >= size_ ? std::exchange(pass_, {}).ahead : pass_.ahead;
}

// A failure is left for the read that needs those bytes to find.
std::size_t DiskReader::fetch_piece(std::uint64_t offset, MutableBytes piece) const {
  if (hole_at(offset, piece.size()) == piece.size()) return 0;
  return again_.read_once_at(offset, piece).count;
}

/// The length of the hole that starts here, as far as it lies inside the file.
std::size_t DiskReader::hole_at(std::uint64_t offset, std::size_t most) const {
  if (!has_holes_) return 0;
  can_read_directly();  // which opens `again_`
  return at_most(std::max(os::find_data(again_, offset).value_or(0), offset) - offset, most);
}

/// As `read`, or nothing if the file cannot be read that way.
std::optional<os::Transfer> DiskReader::read_around_cache(std::uint64_t offset,
                                                          MutableBytes out) const {
  if (!can_read_directly()) return std::nullopt;
  Buffer memory;
  std::size_t done = 0;
  while (done < out.size()) {
    const std::size_t skip = (offset + done) % direct_alignment;
    const std::size_t wanted = std::min(out.size() - done, 256 * KiB);
    const MutableBytes sectors = memory.reserve(
        static_cast<std::size_t>(divide_up(skip + wanted, direct_alignment)) * direct_alignment);
    const auto [count, failure] = again_.read_once_at(offset + done - skip, sectors);
    if (failure == std::errc::io_error) return os::Transfer{done, failure};
    if (failure) return std::nullopt;
    if (count <= skip) break;
    const std::size_t got = at_most(count - skip, wanted);
    copy_bytes(sectors.subspan(skip, got), &out[done]);
    done += got;
  }
  return os::Transfer{done};
}

bool DiskReader::can_read_directly() const {
  std::call_once(opened_again_, [this] {
    again_ = os::open_again(file_, os::Access::read);
    is_direct_ = os::bypass_page_cache(again_, true);
  });
  return is_direct_;
}

}  // namespace arc::detail
