#pragma once

#include <vector>

#include "arc/io.hpp"

namespace arc::detail {

/// A group's data or parity frame, by its number among its kind, and its payload and tag.
struct Shard {
  unsigned number;
  std::uint8_t* bytes;
};

/// The Cauchy code over groups of up to `group_data` shards, each of `shard_size` bytes. Shards
/// that a short group lacks count as zeros.
class ReedSolomon {
 public:
  ReedSolomon(unsigned group_data, std::size_t shard_size)
      : group_data_(group_data), shard_size_(shard_size) {}

  /// Sets `parity` to the share of it that comes from `data`.
  void encode(std::span<const Shard> data, std::span<const Shard> parity) const;
  /// Adds that share to `parity`.
  void accumulate(std::span<const Shard> data, std::span<const Shard> parity) const;
  /// Fills in `lost` from all the group's other data shards and as many parity shards as are lost.
  void rebuild(std::span<const Shard> data, std::span<const Shard> parity,
               std::span<const Shard> lost) const;

  /// The weight of each of `data` in each of `parity`, one row for each parity shard.
  std::vector<std::uint8_t> coefficients(std::span<const Shard> data,
                                         std::span<const Shard> parity) const;
  std::size_t shard_size() const { return shard_size_; }

 private:
  unsigned group_data_;
  std::size_t shard_size_;
};

/// Addition in the field.
void xor_into(MutableBytes sum, const std::uint8_t* addend);

}  // namespace arc::detail
