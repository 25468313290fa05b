#include "fill/noise_file.hpp"

#include <unistd.h>

#include <bit>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "fill/noise.hpp"
#include "io/platform.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t sector_size = 512;
/// Direct writes must be long to keep a drive busy. Into memory, pieces that fit the cache win.
constexpr std::size_t drive_piece = 4 * MiB;
constexpr std::size_t memory_piece = 256 * KiB;
/// Without direct I/O, at most two of these are in the page cache.
constexpr std::uint64_t cache_window = 16 * MiB;

/// Where what was read back differs from what was written, by sectors.
struct Mismatches {
  void compare(std::uint64_t offset, Bytes expected, Bytes found) {
    if (same_bytes(expected, found)) return;
    for (std::size_t at = 0; at < expected.size(); at += sector_size) {
      const std::size_t size = std::min(sector_size, expected.size() - at);
      if (at + size <= found.size() &&
          same_bytes(expected.subspan(at, size), found.subspan(at, size))) {
        continue;
      }
      if (bytes == 0) first = offset + at;
      bytes += size;
    }
  }

  std::uint64_t bytes = 0;
  std::uint64_t first = 0;
};

}  // namespace

NoiseFile::NoiseFile(FillRun& run, Space* space, Descriptor descriptor, std::string name,
                     std::uint64_t start)
    : run_(&run),
      space_(space),
      descriptor_(std::move(descriptor)),
      name_(std::move(name)),
      stream_(run.new_stream()),
      start_(start),
      end_(start),
      on_disk_(start),
      flushing_(start),
      piece_(space != nullptr && space->is(FilesystemFacts::Kind::memory) ? memory_piece
                                                                          : drive_piece) {
  platform::bypass_page_cache(descriptor_.get(), false);
}

/// A failure is left for the write to find.
void NoiseFile::allocate(std::size_t size) {
  for (std::size_t done = 0; done < size; done += request_) {
    if (allocate_blocks(descriptor(), {end_ + done, std::min(request_, size - done)}) != 0) return;
  }
}

template <class Call>
ssize_t NoiseFile::transfer(std::uint64_t offset, std::size_t size, Call call) {
  const bool bypass = may_bypass_ && offset % alignment_ == 0 && size % alignment_ == 0;
  if (bypass != bypassing_) {
    may_bypass_ = platform::bypass_page_cache(descriptor(), bypass);
    if (may_bypass_) bypassing_ = bypass;
  }
  const ssize_t result = uninterrupted(call);
  if (result >= 0 || errno != EINVAL || !bypassing_) return result;
  may_bypass_ = bypassing_ = false;
  platform::bypass_page_cache(descriptor(), false);
  return uninterrupted(call);
}

NoiseFile::Stop NoiseFile::pour(std::uint64_t length) {
  const Stopwatch watch;
  length = std::min(length, run_->allowance());
  const std::uint64_t limit = space_ != nullptr ? file_size_limit() : Range::to_end;
  const std::uint64_t fits = limit == Range::to_end ? limit : limit - std::min(limit, end_);
  Stop stop = Stop::done;
  pour_noise(*run_, stream_, {end_, std::min(length, fits)}, piece_, [&](Bytes bytes) {
    stop = append(bytes);
    return stop == Stop::done;
  });
  run_->count_writing_time(watch);
  return stop == Stop::done && fits < length ? Stop::too_big : stop;
}

NoiseFile::Stop NoiseFile::append(Bytes bytes) {
  for (std::size_t most = bytes.size(); !bytes.empty();) {
    std::size_t size = std::min(most, bytes.size());
    if (space_ != nullptr) size = at_most(space_->room(), size);
    if (size == 0) return Stop::full;
    if (request_ != 0) allocate(size);
    const ssize_t result = transfer(end_, size, [&] {
      return ::pwrite(descriptor(), bytes.data(), size, static_cast<off_t>(end_));
    });
    if (result > 0) {
      const auto count = static_cast<std::size_t>(result);
      bytes = bytes.subspan(count);
      advance(count);
      if (!bypassing_ && end_ - flushing_ >= cache_window && !flush_window()) return Stop::full;
      continue;
    }
    const int error = result == 0 ? ENOSPC : errno;
    if (error == EFBIG && space_ != nullptr) return Stop::too_big;
    note_refusal(error);
    if (size <= sector_size) return Stop::full;
    most = std::max(sector_size, std::bit_floor(size - 1));
  }
  return Stop::done;
}

bool NoiseFile::put(std::uint64_t offset, Bytes bytes) {
  int error = 0;
  for (std::size_t done = 0; done < bytes.size() && error == 0;) {
    const Bytes rest = bytes.subspan(done);
    const ssize_t result = transfer(offset + done, rest.size(), [&] {
      return ::pwrite(descriptor(), rest.data(), rest.size(), static_cast<off_t>(offset + done));
    });
    if (result <= 0) error = result == 0 ? ENOSPC : errno;
    if (result > 0) done += static_cast<std::size_t>(result);
  }
  // The cache takes anything, and only a sync tells what the device made of it.
  if (!bypassing_) {
    if (uninterrupted([&] { return ::fsync(descriptor()); }) != 0) error = errno;
    evict_from_cache(descriptor());
  }
  if (error != 0 && error != ENOSPC && !means_bad_sector(error)) {
    throw system_failure("write " + name_ + " near byte " + std::to_string(offset), error);
  }
  run_->count_written(error == 0 ? bytes.size() : 0);
  if (error == 0) end_ = std::max<std::uint64_t>(end_, offset + bytes.size());
  return error == 0;
}

void NoiseFile::advance(std::size_t count) {
  end_ += count;
  if (space_ != nullptr) space_->use(count);
  run_->count_written(count);
}

NoiseFile::Ahead NoiseFile::write_ahead(std::size_t length, MutableBytes memory) const {
  Keystream keystream = run_->keystream(stream_);
  for (std::size_t done = 0; done < length;) {
    const MutableBytes piece = memory.first(std::min(memory.size(), length - done));
    keystream.seek(end_ + done);
    keystream.generate(piece);
    const ssize_t result = uninterrupted([&] {
      return ::pwrite(descriptor(), piece.data(), piece.size(), static_cast<off_t>(end_ + done));
    });
    if (result <= 0) return {done, result == 0 ? ENOSPC : errno};
    done += static_cast<std::size_t>(result);
  }
  return {length, 0};
}

bool NoiseFile::accept(Ahead ahead) {
  advance(ahead.written);
  if (ahead.error != 0 && ahead.error != EFBIG) note_refusal(ahead.error);
  return ahead.error == 0;
}

void NoiseFile::look_long() {
  // Short means up to 16 blocks. `sync` takes the length back, and a failure is left for the
  // report to count.
  const std::uint64_t length = std::min(64 * space_->counts().block, file_size_limit());
  uninterrupted([&] { return ::ftruncate(descriptor(), static_cast<off_t>(length)); });
}

NoiseFile::Stop NoiseFile::claim(std::uint64_t length) {
  const std::uint64_t block = space_->counts().block;
  for (std::uint64_t most = request_; length != 0;) {
    const std::uint64_t fits = (file_size_limit() - end_) / block * block;
    const std::uint64_t size = std::min({most, length, fits, space_->room()});
    if (size == 0) return fits == 0 ? Stop::too_big : Stop::full;
    const int error = allocate_blocks(descriptor(), {end_, size});
    if (error == EFBIG) return Stop::too_big;
    if (error == 0) {
      end_ += size;
      length -= size;
      space_->use(size);
      run_->show_progress();
    } else if (size <= block || !means_no_room(error)) {
      return Stop::full;
    } else {
      most = std::bit_floor(size - 1);
    }
  }
  return Stop::done;
}

void NoiseFile::overwrite(Range part) {
  NoiseFile(*run_, nullptr, Descriptor::duplicate(descriptor()), name_, part.offset)
      .pour(part.length);
}

/// Running out of room is how a filesystem's fill ends. Anything else is a failure.
void NoiseFile::note_refusal(int error) {
  if (space_ == nullptr || !means_no_room(error)) {
    throw system_failure("write " + name_ + " near byte " + std::to_string(end_), error,
                         means_bad_sector(error) || error == ENOSPC
                             ? "the drive may be failing, or hold less than it claims"
                             : "");
  }
  if (error == EDQUOT) {
    run_->caveat("quota", "a quota stopped the fill: run it as a user who has none");
  }
}

/// Network filesystems find out only now that there was no room. What they lost does not count.
bool NoiseFile::accept_sync(int error, std::uint64_t synced) {
  if (error == 0) {
    on_disk_ = synced;
    flushing_ = end_;
    evict_from_cache(descriptor());
    return true;
  }
  note_refusal(error);
  run_->report.bytes_written -= end_ - on_disk_;
  flushing_ = end_ = on_disk_;
  run_->caveat("late-refusal",
               "the filesystem took data and then had no room for it, so the end "
               "of the free space may not have been overwritten");
  return false;
}

bool NoiseFile::flush_window() {
  return accept_sync(write_behind(descriptor(), range_between(flushing_, end_)), flushing_);
}

void NoiseFile::sync() {
  const Stopwatch watch;
  // This returns the blocks that the filesystem set aside for the file to grow into.
  if (space_ != nullptr) cut(end_);
  const int error = uninterrupted([&] { return ::fsync(descriptor()); }) == 0 ? 0 : errno;
  if (!accept_sync(error, end_)) cut(end_);
  run_->count_writing_time(watch);
}

void NoiseFile::cut(std::uint64_t size) {
  if (uninterrupted([&] { return ::ftruncate(descriptor(), static_cast<off_t>(size)); }) != 0) {
    if (!means_no_room(errno)) throw system_failure("shorten " + name_);
    return;
  }
  end_ = size;
}

std::size_t NoiseFile::read_back(std::uint64_t offset, MutableBytes into) {
  std::size_t count = 0;
  for (ssize_t result = 1; result > 0 && count < into.size();) {
    const MutableBytes rest = into.subspan(count);
    const std::uint64_t at = offset + count;
    result = transfer(at, rest.size(), [&] {
      return ::pread(descriptor(), rest.data(), rest.size(), static_cast<off_t>(at));
    });
    if (result < 0 && !means_bad_sector(errno)) throw system_failure("read back " + name_);
    if (result > 0) count += static_cast<std::size_t>(result);
  }
  const std::uint64_t end = offset + into.size();
  if (!bypassing_ && (end % cache_window == 0 || end >= end_)) evict_from_cache(descriptor());
  return count;
}

void NoiseFile::verify(const std::vector<Range>& parts) {
  evict_from_cache(descriptor());
  Buffer memory;
  Mismatches wrong;
  for (const Range part : parts) {
    std::uint64_t offset = part.offset;
    pour_noise(*run_, stream_, part, piece_, [&](Bytes expected) {
      const MutableBytes found = memory.reserve(expected.size());
      wrong.compare(offset, expected, found.first(read_back(offset, found)));
      offset += expected.size();
      run_->count_verified(expected.size());
      return true;
    });
  }
  if (wrong.bytes == 0) return;
  throw Error(Code::damaged,
              name_ + " did not keep what was written: " + readable_size(wrong.bytes) + " of " +
                  readable_size(written()) + " read back wrong, starting at byte " +
                  std::to_string(wrong.first),
              "the drive is failing, or holds less than it claims: do not rely on this fill");
}

}  // namespace arc::detail
