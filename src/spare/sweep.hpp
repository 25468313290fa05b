#pragma once

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "spare/group.hpp"

namespace arc::detail {

/// Reads a run of stripes from every segment of a group, and works out some rows of the code. It
/// holds those rows and a few pieces, never whole stripes, so that each read can be long.
class Sweep {
 public:
  /// `memory` is for the rows. `group` must outlive it.
  Sweep(const SpareGroup& group, std::vector<unsigned> rows, std::size_t memory, unsigned threads);

  /// The most stripes for one run.
  std::size_t capacity() const { return capacity_; }
  void run(const Stripes& stripes);

  /// These count rows in the order given, and stripes from the first of the last run.
  MutableBytes block(std::size_t row, std::size_t stripe) const;
  const SegmentRead& segment(unsigned number) const { return segments_[number]; }
  BlockSums sums(std::size_t stripe) const;

  /// Takes the stored blocks of one spare off its row, which leaves only what is due to damage.
  /// Returns the CRCs that the spare gives for each stripe whose record is sound.
  std::vector<std::optional<BlockSums>> subtract(std::size_t row, const SpareFile& spare,
                                                 const Stripes& stripes);

 private:
  class Run;

  const SpareGroup& group_;
  std::vector<unsigned> rows_;
  std::size_t block_size_;
  std::size_t capacity_;
  unsigned threads_;
  Buffer blocks_;
  Pool<Buffer> pieces_;
  std::vector<SegmentRead> segments_;
};

}  // namespace arc::detail
