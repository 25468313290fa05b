#pragma once

#include <memory>
#include <vector>

#include "arc/error.hpp"
#include "base/buffer.hpp"

namespace arc::detail {

inline constexpr std::size_t sector_size = 4096;

/// Whether the failure is of one place, so that others may still be read.
bool is_bad_sector(const Error& error);
/// Like `read_at`, but sectors that cannot be read come back as zeros, and are added to `bad`.
std::size_t read_around_faults(const RandomSource& file, std::uint64_t offset, MutableBytes out,
                               std::vector<Range>& bad);
bool overlaps_any(const std::vector<Range>& ranges, Range range);

/// A view that moves forward over a region of a file or over a stream, and makes the two alike.
/// Offsets are the file's own, and none may lie before the last `move_to`.
class Window {
 public:
  Window(std::shared_ptr<const RandomSource> file, Range region);
  explicit Window(Source& stream) : stream_(&stream) {}

  /// The file, if it can be read at any offset at little cost. Workers may then read it themselves.
  std::shared_ptr<const RandomSource> positional() const { return stream_ ? nullptr : file_; }
  /// How many bytes from the current offset on are already in memory.
  std::size_t buffered() const { return filled_ - head_; }

  /// Short only at the end. The bytes stay valid until the next call.
  Bytes peek(std::uint64_t offset, std::size_t size);
  /// As `peek`, but it need not read the bytes in between.
  std::size_t glimpse(std::uint64_t offset, MutableBytes out);
  /// Reads from the current offset and moves past it, with no copy for what is not yet in memory.
  std::size_t take(MutableBytes out);
  /// Undoes `take`.
  void put_back(Bytes bytes);
  /// In a stream, only over bytes that were peeked at.
  void move_to(std::uint64_t offset);

  bool was_unreadable(Range range) const { return overlaps_any(unreadable_, range); }
  void cancel() noexcept;

 private:
  std::size_t fetch(std::uint64_t offset, MutableBytes out);
  void make_room(std::size_t before, std::size_t after);

  std::shared_ptr<const RandomSource> file_;
  std::unique_ptr<Source> own_stream_;
  Source* stream_ = nullptr;
  std::uint64_t offset_ = 0;  ///< that of `buffer_[head_]`
  std::uint64_t end_ = Range::to_end;
  Buffer buffer_;
  std::size_t head_ = 0;
  std::size_t filled_ = 0;
  std::vector<Range> unreadable_;
};

}  // namespace arc::detail
