#include "spare/healed_volumes.hpp"

#include "format/header.hpp"
#include "spare/healer.hpp"

namespace arc::detail {
namespace {

/// One of the healed files. Without a group, it is given as it is stored.
struct HealedPart {
  Part part;
  std::optional<std::size_t> stored;
  const SpareGroup* group = nullptr;
  const CoveredFile* file = nullptr;
};

/// Makes the healed bytes a tile at a time: a run of blocks of one segment.
class Tiles {
 public:
  struct Tile {
    std::uint64_t offset;  ///< in its file
    ByteVector bytes;
  };

  Tiles(std::shared_ptr<const SpareSet> spares, HealingOptions options)
      : spares_(std::move(spares)), options_(std::move(options)) {}

  std::shared_ptr<const Tile> around(const HealedPart& healed, std::uint64_t offset) {
    const SpareGroup& group = *healed.group;
    const SparePlan& plan = group.plan();
    const std::size_t most = (group.is_remote() ? 4 * MiB : MiB) / most_spare_block;
    const std::size_t length = most * most_spare_block / plan.block_size;
    const std::uint64_t in_segment = offset % plan.segment_size;
    const std::uint64_t first = in_segment / plan.block_size / length * length;
    const std::pair key{healed.file, offset - in_segment + first * plan.block_size};
    if (auto tile = recent_.find(key)) return tile;
    const std::lock_guard lock(mutex_);
    if (auto tile = recent_.find(key)) return tile;

    const auto segment = static_cast<unsigned>(plan.is_set() ? healed.file - group.files().data()
                                                             : offset / plan.segment_size);
    const Stripes stripes = group.stripes(first, at_most(plan.stripes() - first, length));
    Tile tile{key.second, ByteVector(stripes.count() * plan.block_size)};
    SegmentRead read = group.read(segment, stripes, tile.bytes);
    bool has_changed = healer_.heal(group, segment, stripes, std::move(read.sums), tile.bytes);
    has_changed |= put_headers(healed, tile) || healed.file->has_shifted();
    if (has_changed && options_.on_heal && told_.insert(healed.file).second) {
      options_.on_heal(healed.part.name);
    }
    tile.bytes.resize(at_most(healed.file->size - tile.offset, tile.bytes.size()));
    return recent_.add(key, std::make_shared<Tile>(std::move(tile)));
  }

 private:
  /// Returns whether any had to be replaced.
  bool put_headers(const HealedPart& healed, Tile& tile) const {
    const SparePlan& plan = healed.group->plan();
    ByteVector copy(plan.header_size);
    bool has_replaced = false;
    const auto put = [&](std::uint64_t offset) {
      const bool is_intact = std::ranges::any_of(healed.file->shifts, [&](std::int64_t shift) {
        healed.group->read_stored(*healed.file, offset, shift, copy);
        return header_checksum_matches(copy) && names_archive(copy, plan.id);
      });
      // Where bytes have moved, that place may hold frames.
      if (!is_intact && healed.file->has_shifted()) std::ranges::fill(copy, 0);
      const bool replaces = !is_intact && !options_.header.empty();
      copy_overlap(replaces ? options_.header : copy, offset, tile.bytes, tile.offset);
      has_replaced |= replaces;
    };
    for_each_header_in(*healed.file, copy.size(), {tile.offset, tile.bytes.size()}, put);
    return has_replaced;
  }

  std::shared_ptr<const SpareSet> spares_;
  HealingOptions options_;
  RecentCache<std::pair<const CoveredFile*, std::uint64_t>, Tile> recent_{6};
  std::mutex mutex_;  ///< for the next two
  Healer healer_;
  std::set<const CoveredFile*> told_;
};

class HealedFile final : public RandomSource {
 public:
  HealedFile(std::shared_ptr<Tiles> tiles, HealedPart healed)
      : tiles_(std::move(tiles)), healed_(std::move(healed)) {}

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    out = out.first(at_most(size() - std::min(size(), offset), out.size()));
    const std::uint64_t end = offset + out.size();
    std::uint64_t at = offset;
    while (at < std::min(end, healed_.file->size)) {
      const auto tile = tiles_->around(healed_, at);
      copy_overlap(tile->bytes, tile->offset, out, offset);
      at = tile->offset + tile->bytes.size();
    }
    // What follows the archive's end is not for the spares to hide.
    if (at < end) {
      healed_.group->read_stored(*healed_.file, at, 0,
                                 out.last(static_cast<std::size_t>(end - at)));
    }
    return out.size();
  }

  std::uint64_t size() const override { return healed_.part.size; }

 private:
  std::shared_ptr<Tiles> tiles_;
  HealedPart healed_;
};

std::vector<HealedPart> healed_parts(const Volumes& stored, const SpareSet& spares) {
  const bool is_set = spares.order().value().plan.is_set();
  std::vector<HealedPart> parts;
  for (const Part& part : stored.parts()) parts.push_back({part, parts.size()});
  const std::string set_name(without_chunk_number(stored.name()));
  for (const auto& [number, group] : spares.groups()) {
    for (const CoveredFile& file : group.files()) {
      if (!file.part && group.lost_files() > group.spares.size()) continue;
      if (!file.part) {
        const std::string& name = stored.is_chunk_set() ? stored.name() : set_name;
        parts.push_back({{with_chunk_number(name, file.number), 0, {}, group.is_remote()}});
      }
      HealedPart& healed = file.part ? parts[*file.part] : parts.back();
      healed.group = &group;
      healed.file = &file;
      healed.part.size = file.has_shifted() ? file.size : std::max(healed.part.size, file.size);
      if (is_set) healed.part.chunk = file.number;
    }
  }
  std::ranges::stable_sort(parts, {}, [](const HealedPart& healed) { return healed.part.chunk; });
  return parts;
}

}  // namespace

std::unique_ptr<Volumes> healed_volumes(const Volumes& stored,
                                        std::shared_ptr<const SpareSet> spares,
                                        HealingOptions options) {
  std::vector<HealedPart> healed = healed_parts(stored, *spares);
  std::vector<Part> parts;
  for (const HealedPart& each : healed) parts.push_back(each.part);
  auto tiles = std::make_shared<Tiles>(std::move(spares), std::move(options));
  auto open = [&stored, tiles = std::move(tiles), healed = std::move(healed)](
                  std::size_t part) -> std::shared_ptr<const RandomSource> {
    if (healed[part].group == nullptr) return stored.open(healed[part].stored.value());
    return std::make_shared<HealedFile>(tiles, healed[part]);
  };
  return std::make_unique<Volumes>(stored, std::move(parts), std::move(open));
}

}  // namespace arc::detail
