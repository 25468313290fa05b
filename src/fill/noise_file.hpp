#pragma once

#include <string>
#include <vector>

#include "base/sizes.hpp"
#include "fill/run.hpp"
#include "fill/space.hpp"

namespace arc::detail {

/// A file or a device that takes one of the run's streams, each byte at its own offset, so that
/// all of it can be checked later. It keeps out of the page cache.
class NoiseFile {
 public:
  /// Why writing stopped.
  enum class Stop { done, full, too_big };

  /// Writing starts at `start`. `space` is null where the room is there already, as on a device.
  NoiseFile(FillRun& run, Space* space, os::File file, std::string name, std::uint64_t start = 0);

  const os::File& file() const { return file_; }
  std::uint64_t stream() const { return stream_; }
  std::uint64_t end() const { return end_; }
  std::uint64_t written() const { return end_ - start_; }

  /// Appends up to `length` bytes, with ever smaller writes as the room runs out.
  Stop pour(std::uint64_t length = Range::to_end);
  /// Writes `length` bytes at the end through `memory`, up to the first refusal. It changes nothing
  /// that files share, so any thread may call it; `accept` must follow.
  os::Transfer write_ahead(std::size_t length, MutableBytes memory) const;
  /// False if there was a refusal.
  bool accept(os::Transfer ahead);
  /// Makes the file look long to ext4, which gives a short one its blocks from a run that it sets
  /// aside for the processor. The rest of that run would be neither written nor listed as free.
  void look_long();
  /// Has `pour` ask for exactly the blocks that it writes, `request` bytes at a time, so that the
  /// filesystem sets none aside for later.
  void allocate_exactly(std::size_t request) { request_ = request; }
  /// Like `pour`, but only allocates.
  Stop claim(std::uint64_t length);
  /// Writes a part of what was claimed.
  void overwrite(Range part);
  /// For a device: goes around the cache for all that is in whole sectors of this size.
  void bypass_cache_for(std::size_t sector) { alignment_ = sector; }
  /// For a device: writes its noise for `offset` there. False if it refuses any of it.
  bool put(std::uint64_t offset, Bytes bytes);
  void sync();
  /// Reads back from the device what `sync` put there, and throws if any of it differs.
  void verify() { verify({range_between(start_, end_)}); }
  void verify(const std::vector<Range>& parts);
  /// Reads from the device, up to its end or to what it cannot read. Returns the count.
  std::size_t read_back(std::uint64_t offset, MutableBytes into);
  /// Gives back all from `size` on. Nothing may be poured or verified afterwards.
  void cut(std::uint64_t size);

 private:
  Stop append(Bytes bytes);
  void advance(std::size_t count);
  void allocate(std::size_t size);
  /// Returns what `call` returns, having tried it with direct I/O if `size` bytes at `offset`
  /// allow.
  template <class Call>
  os::Transfer transfer(std::uint64_t offset, std::size_t size, Call call);
  bool flush_window();
  bool accept_sync(std::error_code failure, std::uint64_t synced);
  void note_refusal(std::error_code failure);

  FillRun* run_;
  Space* space_;
  os::File file_;
  std::string name_;
  std::uint64_t stream_;
  std::uint64_t start_;
  std::uint64_t end_;
  std::uint64_t on_disk_;   ///< all before this is known to have found room
  std::uint64_t flushing_;  ///< all before this is on its way out of the cache
  std::size_t piece_;
  std::size_t request_ = 0;
  std::size_t alignment_ = 4 * KiB;  ///< of what can bypass the cache
  bool may_bypass_ = true;
  bool bypassing_ = false;
};

}  // namespace arc::detail
