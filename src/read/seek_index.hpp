#pragma once

#include "base/recent_cache.hpp"
#include "scan/locator.hpp"

namespace arc::detail {

/// Says which stored bytes a range of the plaintext needs. It keeps what it has learnt about the
/// chunks used last. Safe to share among threads.
class SeekIndex {
 public:
  explicit SeekIndex(ReadSession& session)
      : session_(session),
        parameters_(session.parameters()),
        locator_(session.volumes(), parameters_) {}

  ReadSession& session() const { return session_; }
  /// The index of `ReadSession::with_spares`, or null.
  SeekIndex* with_spares(const std::string& cause);

  /// Just the frames that hold the range, if the archive is sound enough there to find them.
  std::optional<Scope> exact_scope(Range range);
  /// Starts early enough to heal what lies at `offset`, or to authenticate an end before it.
  Scope wide_scope(std::uint64_t offset, Locator::Care care);
  /// As `wide_scope`, with no search where the frame before the damage lies in its place.
  Scope scope_across_damage(std::uint64_t offset);
  /// Lets later scans start near a block, where its chunk's table is lost.
  void note_block_start(std::uint64_t offset, std::uint32_t frame);
  /// `exact_scope` and `wide_scope` for the annex, from the start of one of its chunks. The first
  /// stays in that chunk's file.
  std::optional<Scope> exact_annex_scope(std::uint64_t chunk) const;
  Scope wide_annex_scope(std::uint64_t chunk, Locator::Care care) const;

 private:
  struct ChunkMap {
    std::uint32_t chunk = 0;
    bool is_found = false;
    Location start;
    // With compression only:
    bool has_table = false;  ///< if it is not found all the same, the table does not add up
    Prefix last;
    std::uint64_t plaintext_size = 0;
    std::vector<std::uint64_t> label_offsets;  ///< in the body, and then the table's
  };
  using MapPointer = std::shared_ptr<const ChunkMap>;

  MapPointer map_of(std::uint64_t chunk);
  std::uint32_t frame_before(std::uint64_t offset);
  bool read_table(ChunkMap& map);
  Scope scope_of_table(const ChunkMap& map) const;
  std::optional<Scope> scope_of_end(std::uint64_t offset);
  std::optional<std::uint32_t> first_frame_for(const ChunkMap& map, std::uint64_t offset) const;
  std::uint32_t last_frame_for(const ChunkMap& map, std::uint64_t offset) const;
  Location location_of(const ChunkMap& map, std::uint32_t frame) const;
  Location location_after(const ChunkMap& map, std::uint32_t frame) const;

  ReadSession& session_;
  const Parameters& parameters_;
  Locator locator_;
  RecentCache<std::uint64_t, ChunkMap> maps_{32};
  std::mutex mutex_;
  std::map<std::uint64_t, std::uint32_t> block_starts_;
  std::unique_ptr<SeekIndex> healed_;
};

}  // namespace arc::detail
