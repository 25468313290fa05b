#pragma once

#include <memory>
#include <vector>

#include "base/buffer.hpp"
#include "frame/seal.hpp"
#include "volume/volumes.hpp"

namespace arc::detail {

/// What is known about bytes that were not as they should be.
struct Clues {
  bool foreign = false;     ///< they hold another archive's header
  bool forged = false;      ///< their checksum passed, and a check that needs the key did not
  bool unreadable = false;  ///< the device could not read some of them

  void add(const Clues& other) {
    foreign |= other.foreign;
    forged |= other.forged;
    unreadable |= other.unreadable;
  }
};

/// A run of stored bytes, and what it turned out to be.
struct Record {
  enum class Kind {
    unchecked,  ///< where a full frame should be
    frame,
    header,
    garbage,
    part_end,
    last_part_end,
    stop,  ///< the end of what was asked for, which says nothing about the archive
  };

  Kind kind = Kind::garbage;
  Location at;
  std::uint64_t size = 0;
  /// Mended, if `mended`. Garbage has them only where parity may heal it.
  MutableBytes bytes;
  std::shared_ptr<Buffer> memory;
  bool mended = false;
  bool is_in_file = false;  ///< the same bytes can be read again, at little cost
  Clues clues;

  Prefix prefix;
  std::optional<OpenedFrame> opened;  ///< of a data frame, with a key

  std::uint64_t solid_size = 0;    ///< of garbage, without the NULs at its end
  std::uint64_t claimed_size = 0;  ///< of the frame or header that garbage starts like

  bool is_data() const { return kind == Kind::frame && !prefix.parity; }
  FrameView view() const { return {prefix, bytes}; }
  Range stored() const { return {at.offset, size}; }

  /// Gives the record memory of its own.
  void allocate(std::size_t count) {
    memory = std::make_shared<Buffer>(count);
    bytes = memory->bytes();
    size = count;
  }

  void forget_bytes() {
    bytes = {};
    memory.reset();
  }

  void reject() {
    kind = Kind::garbage;
    solid_size = clues.unreadable || clues.forged ? size : length_before_nuls(bytes);
  }
};

/// The records of one pipeline job.
struct Batch {
  std::vector<Record> records;
  /// Set if the records' bytes are still to be read from this file.
  std::shared_ptr<const RandomSource> unread;
  /// Kept from job to job, since most have the keys of the one before.
  std::optional<ChunkKeys> keys;
};

}  // namespace arc::detail
