#pragma once

#include <functional>

#include "base/buffer.hpp"
#include "base/sizes.hpp"

// A tape takes each write as one block, and fails a read that has no room for the next block.
namespace arc::detail {

inline constexpr std::size_t largest_tape_block = MiB;

/// Makes a stream of a device's blocks.
class TapeReader {
 public:
  /// Reads one block, and returns its size, or 0 at the end.
  using ReadBlock = std::function<std::size_t(MutableBytes room)>;
  /// Past the last data, and with a broken drive, the failures never end.
  static constexpr std::size_t most_bad_blocks_in_a_row = 256;

  explicit TapeReader(ReadBlock read_block) : read_block_(std::move(read_block)) {}

  /// From now on a block that fails with EIO is read as zeros, as many as its neighbour has bytes.
  void pass_bad_blocks() { passes_bad_blocks_ = true; }
  std::size_t read(MutableBytes out);

 private:
  void read_next_block();

  ReadBlock read_block_;
  bool passes_bad_blocks_ = false;
  Buffer block_;
  std::size_t block_size_ = 0;
  std::size_t zeros_ = 0;  ///< they come before `unread_`
  Bytes unread_;
};

/// Cuts a stream into blocks of one size, which keeps a drive streaming and suits one that is set
/// to fixed blocks.
class TapeWriter {
 public:
  using WriteBlock = std::function<void(Bytes block)>;
  static constexpr std::size_t block_size = 256 * KiB;

  explicit TapeWriter(WriteBlock write_block) : write_block_(std::move(write_block)) {}

  void write(Bytes bytes);
  /// Writes the last block: short, or filled up with NULs.
  void finish(bool pad);

 private:
  WriteBlock write_block_;
  Buffer block_{block_size};
  std::size_t filled_ = 0;
};

}  // namespace arc::detail
