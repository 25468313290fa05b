#pragma once

#include "arc/error.hpp"
#include "crypto/digest.hpp"
#include "format/prefix.hpp"
#include "io/growing_list.hpp"

// The tags of an archive's data frames, which are what a closing signature vouches for. Both
// classes take them in order, in pieces of any size.
namespace arc::detail {

class TagDigest {
 public:
  void add(std::uint64_t chunk, Bytes tags);
  /// As the closing signature has it.
  ByteArray<32> value() const { return tags_.value(); }
  /// Whether both have had the same tags, for the same chunks.
  bool operator==(const TagDigest& other) const;

 private:
  RunningDigest tags_;
  RunningDigest chunk_starts_;
  std::optional<std::uint64_t> chunk_;
  std::uint64_t size_ = 0;
};

class TagList {
 public:
  /// No chunk may be passed over. If the tags cannot be kept, the digest still goes on.
  void add(std::uint64_t chunk, Bytes tags);
  ByteArray<32> digest() const { return digest_.value(); }
  /// Why the tags could not be kept. The list then has no chunks.
  const std::optional<Error>& failure() const { return failure_; }

  std::uint64_t chunks() const;
  /// Where a chunk's tags lie, for `read_at`.
  Range place_of(std::uint64_t chunk) const;
  void read_at(std::uint64_t offset, MutableBytes out) const { tags_.read_at(offset, out); }
  /// A tag covers its frame's prefix, so the place that this looks in needs no trust.
  bool holds(const Prefix& prefix, Bytes tag) const;

 private:
  std::uint64_t start_of(std::uint64_t chunk) const;

  TagDigest digest_;
  GrowingList tags_;
  GrowingList chunk_starts_;
  std::optional<Error> failure_;
};

}  // namespace arc::detail
