#pragma once

#include <functional>

#include "parity/reed_solomon.hpp"

// The code works on each column alone: the bytes at one offset in all of a group's shards. So any
// number of shards heal, provided that few are wrong in the same columns.
namespace arc::detail {

/// One of a group's shards, as it was found.
struct FoundShard {
  Shard shard;
  bool is_parity = false;
  bool is_suspect = false;  ///< the others are taken to be right, and are never changed
  /// Where a suspect is known to be wrong. It may be wrong elsewhere too.
  std::vector<Range> known_bad = {};
};

/// Heals the suspects in place, and returns the columns that it could not heal, in order.
///
/// `shards` has all of the group's data shards, with any bytes at all for what is missing, and the
/// m parity shards that are at hand. A column heals if fewer than m shards are wrong in it, or m
/// that are known. `is_sound` tells a healed shard by its checksum. With it, more heals: what is
/// left counts as known once only m shards fail.
///
/// Damage that is made to mislead it can leave wrong bytes in a suspect, so the caller must check
/// the result. Whatever the damage, the time is linear in the shards' size.
std::vector<Range> heal_columns(const ReedSolomon& code, std::span<const FoundShard> shards,
                                const std::function<bool(const FoundShard&)>& is_sound = {});

}  // namespace arc::detail
