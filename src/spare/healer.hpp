#pragma once

#include <map>
#include <tuple>

#include "base/range_set.hpp"
#include "spare/sweep.hpp"

namespace arc::detail {

/// Rebuilds the blocks of a group that fail their checksums. One thread at a time may use it.
class Healer {
 public:
  /// Mends a segment's blocks in place, as `SpareGroup::read` has given them and their `sums`, and
  /// returns whether it changed any. A block that it cannot mend stays as it is.
  bool heal(const SpareGroup& group, unsigned segment, const Stripes& stripes, BlockSums sums,
            MutableBytes blocks);

 private:
  /// What must be added to a block as it is stored. A dead sector makes it short.
  struct Correction {
    std::size_t offset = 0;
    ByteVector bytes;
  };
  using Key = std::tuple<const SpareGroup*, unsigned, std::uint64_t>;  ///< segment and stripe
  class Request;

  void solve(Request& request, std::size_t most_rows);
  /// Returns the segments that stay wrong.
  std::vector<unsigned> solve_stripe(Request& request, const Sweep& sweep, std::size_t in_sweep,
                                     std::size_t index, const std::vector<std::size_t>& sound_rows);
  void keep(const Key& key, Correction correction);

  // Solving a stripe costs a read of every segment, so what it shows of the others is kept.
  std::map<Key, Correction> corrections_;
  std::size_t kept_bytes_ = 0;
  std::map<const SpareGroup*, RangeSet> tried_in_vain_;  ///< by stripe and segment
};

}  // namespace arc::detail
