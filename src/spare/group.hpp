#pragma once

#include "spare/spare_file.hpp"
#include "volume/volumes.hpp"

// The segments that share spares, as they are found in an archive's storage.
namespace arc::detail {

/// A file of the archive, as the spares know it.
struct CoveredFile {
  std::uint32_t number = 0;         ///< in its set
  std::optional<std::size_t> part;  ///< nothing if it is lost
  std::uint64_t size = 0;           ///< as it was written
  /// Where its bytes may have moved to, after others were lost or inserted. The likeliest is first.
  std::vector<std::int64_t> shifts = {0};
  std::vector<std::uint64_t> headers = {};

  bool has_shifted() const { return shifts.size() > 1; }
};

/// A run of stripes, with the CRCs that their blocks should have, where those are known.
struct Stripes {
  std::uint64_t first = 0;
  std::vector<std::optional<BlockSums>> due;

  std::size_t count() const { return due.size(); }
};

/// What reading some blocks of one segment has shown.
struct SegmentRead {
  std::vector<std::uint64_t> sums;
  std::vector<Range> absent;  ///< cut off or unreadable, counted from the first of these blocks
};

class SpareGroup {
 public:
  /// `volumes` must outlive it.
  SpareGroup(const Volumes& volumes, const Parameters& parameters, const SparePlan& plan,
             std::vector<CoveredChunk> chunks);

  const SparePlan& plan() const { return plan_; }
  const std::vector<CoveredChunk>& chunks() const { return chunks_; }
  const std::vector<CoveredFile>& files() const { return files_; }
  unsigned segments() const { return segments_; }
  std::size_t lost_files() const;
  /// Whether each request is costly.
  bool is_remote() const { return volumes_.parts().front().remote; }

  /// Reads a segment's blocks of these stripes, with zeros for header copies and for what is
  /// absent.
  SegmentRead read(unsigned segment, const Stripes& stripes, MutableBytes out) const;
  /// The same for any bytes of a file, as they are stored. Returns what is absent.
  std::vector<Range> read_stored(const CoveredFile& file, std::uint64_t offset, std::int64_t shift,
                                 MutableBytes out) const;
  /// Asks the spares.
  Stripes stripes(std::uint64_t first, std::size_t count) const;

  std::vector<SpareFile> spares;

 private:
  std::optional<std::int64_t> shift_within(const CoveredFile& file, Range stored) const;
  void find_shifts(CoveredFile& file) const;

  const Volumes& volumes_;
  Parameters parameters_;
  SparePlan plan_;
  std::vector<CoveredChunk> chunks_;
  std::vector<CoveredFile> files_;
  unsigned segments_;
  std::shared_ptr<KnownDamage> known_damage_;
};

/// The file that holds this chunk of a set.
std::optional<std::size_t> part_of_set(const Volumes& volumes, std::uint32_t chunk);

/// Calls `visit` with the offset of each header copy that overlaps `range`.
template <class Visit>
void for_each_header_in(const CoveredFile& file, std::size_t size, Range range, Visit visit) {
  auto header = std::ranges::partition_point(
      file.headers, [&](std::uint64_t offset) { return offset + size <= range.offset; });
  for (; header != file.headers.end() && *header < end_of(range); ++header) visit(*header);
}

/// Copies what `from` and `to` have in common, given where in a file each starts.
void copy_overlap(Bytes from, std::uint64_t from_offset, MutableBytes to, std::uint64_t to_offset);

}  // namespace arc::detail
