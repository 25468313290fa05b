#include "read/seek_index.hpp"

#include "base/options.hpp"

namespace arc::detail {
namespace {

/// Takes a chunk's seek table from its last frames, provided that none is suspect.
class TableFinder final : public ScanListener, private BodyListener {
 public:
  explicit TableFinder(ReadSession& session)
      : session_(session), gate_(session.unlocked(), {}, Gate::Holes::skip) {
    gate_.hand_blocks_to(*this);
  }

  std::optional<SeekTable> table() const {
    return spoilt_ || gate_.refusal() ? std::nullopt : table_;
  }

  void on_data(const Record& frame) override {
    if (!spoilt_ && frame.opened) gate_.pass(*frame.opened);
  }

  void on_finding(const Finding& finding) override {
    if (finding.damage.repairable) {
      session_.warn(sentence_for(finding) + "; run " + option::repair);
    } else {
      spoilt_ |= finding.damage.kind != Damage::Kind::parity;
    }
  }

 private:
  bool wants(Range /*plaintext*/) const override { return false; }
  void on_block(Block /*block*/) override {}
  void on_table(const SeekTable& table) override { table_ = table; }
  void on_malformed(std::uint32_t /*chunk*/) override {}

  ReadSession& session_;
  Gate gate_;
  std::optional<SeekTable> table_;
  bool spoilt_ = false;
};

}  // namespace

Location SeekIndex::location_of(const ChunkMap& map, std::uint32_t frame) const {
  return {map.start.part, map.start.offset + data_offset(frame, parameters_)};
}

Location SeekIndex::location_after(const ChunkMap& map, std::uint32_t frame) const {
  Location after = location_of(map, frame);
  after.offset +=
      frame == map.last.frame ? stored_size(map.last, parameters_) : parameters_.stride();
  return after;
}

SeekIndex::MapPointer SeekIndex::map_of(std::uint64_t chunk) {
  if (chunk > parameters_.max_chunk()) return nullptr;
  if (auto kept = maps_.find(chunk)) return kept->is_found ? kept : nullptr;
  auto map = std::make_shared<ChunkMap>();
  map->chunk = static_cast<std::uint32_t>(chunk);
  if (const auto start = locator_.chunk_start(map->chunk)) {
    map->start = *start;
    map->last = last_of_full_chunk(parameters_);
    map->is_found = !parameters_.compressed() || read_table(*map);
  }
  maps_.add(chunk, map);
  return map->is_found ? map : nullptr;
}

void SeekIndex::note_block_start(std::uint64_t offset, std::uint32_t frame) {
  constexpr std::size_t most_remembered = 65536;
  const std::lock_guard lock(mutex_);
  if (block_starts_.size() == most_remembered) block_starts_.clear();
  block_starts_[offset] = frame;
}

// The latest frame from which the plaintext at `offset` is known to be found.
std::uint32_t SeekIndex::frame_before(std::uint64_t offset) {
  const Parameters& p = parameters_;
  if (!p.compressed()) return static_cast<std::uint32_t>(offset % p.chunk_size / p.frame_size);
  if (const MapPointer map = map_of(offset / p.chunk_size)) {
    return first_frame_for(*map, offset).value_or(0);
  }
  // A false table is shown up only by a scan that has seen the labels.
  if (const auto map = maps_.find(offset / p.chunk_size); map && map->has_table) return 0;
  const std::lock_guard lock(mutex_);
  const auto after = block_starts_.upper_bound(offset);
  if (after == block_starts_.begin()) return 0;
  const auto [start, frame] = *std::prev(after);
  return start / p.chunk_size == offset / p.chunk_size ? frame : 0;
}

// The last frames, from where the largest table that the chunk could have would start.
Scope SeekIndex::scope_of_table(const ChunkMap& map) const {
  const Parameters& p = parameters_;
  const std::uint64_t body_size = body_end(map.last, p);
  const std::size_t most =
      table_size(static_cast<std::size_t>(divide_up(p.chunk_size, p.block_size)));
  const auto first =
      static_cast<std::uint32_t>((body_size - at_most(body_size, most)) / p.frame_size);
  return {{location_of(map, first), location_after(map, map.last.frame)},
          data_place(map.chunk, first, p)};
}

bool SeekIndex::read_table(ChunkMap& map) {
  const Parameters& p = parameters_;
  const auto last = locator_.chunk_end(map.chunk, map.start);
  if (!last) return false;
  map.last = *last;
  TableFinder finder(session_);
  FrameScan(session_, scope_of_table(map), {Depth::plaintext, false}, 1, finder).run(false);
  const auto table = finder.table();
  if (!table) return false;

  map.has_table = true;
  map.plaintext_size = table->plaintext_size;
  map.label_offsets = {0};
  for (const std::uint32_t block : table->compressed_sizes) {
    map.label_offsets.push_back(map.label_offsets.back() + label_size + block);
  }
  return map.label_offsets.back() + table_size(table->compressed_sizes.size()) ==
         body_end(*last, p);
}

std::optional<std::uint32_t> SeekIndex::first_frame_for(const ChunkMap& map,
                                                        std::uint64_t offset) const {
  std::uint64_t in_body = offset % parameters_.chunk_size;
  if (parameters_.compressed()) {
    if (in_body >= map.plaintext_size) return std::nullopt;
    in_body = map.label_offsets[static_cast<std::size_t>(in_body / parameters_.block_size)];
  }
  return static_cast<std::uint32_t>(in_body / parameters_.frame_size);
}

std::uint32_t SeekIndex::last_frame_for(const ChunkMap& map, std::uint64_t offset) const {
  std::uint64_t in_body = offset % parameters_.chunk_size;
  if (parameters_.compressed()) {
    if (in_body >= map.plaintext_size) return map.last.frame;
    in_body = map.label_offsets[static_cast<std::size_t>(in_body / parameters_.block_size) + 1] - 1;
  }
  return static_cast<std::uint32_t>(in_body / parameters_.frame_size);
}

std::optional<Scope> SeekIndex::exact_scope(Range range) {
  const MapPointer first = map_of(range.offset / parameters_.chunk_size);
  const auto frame = first ? first_frame_for(*first, range.offset) : std::nullopt;
  if (!frame) return scope_of_end(range.offset);
  Scope scope{{location_of(*first, *frame)}, data_place(first->chunk, *frame, parameters_)};
  const Location begin = scope.region.begin;
  if (begin.offset >= session_.volumes().parts()[begin.part].size) {
    return scope_of_end(range.offset);
  }

  const std::uint64_t last_byte = end_of(range) - 1;
  if (const MapPointer last = map_of(last_byte / parameters_.chunk_size)) {
    scope.region.stop = location_after(*last, last_frame_for(*last, last_byte));
  }
  return scope;
}

Scope SeekIndex::wide_scope(std::uint64_t offset, Locator::Care care) {
  const Parameters& p = parameters_;
  const Locator locator(session_.volumes(), p, care);
  const auto start_for = [&](std::uint64_t chunk, std::uint32_t frame) {
    return data_place(chunk, group_start(frame, p), p);
  };
  const std::uint64_t chunk = offset / p.chunk_size;
  const Place wanted = start_for(chunk, frame_before(offset));
  const auto before = locator.before_annex(locator.last_at_or_before(wanted));
  if (!before) return {};
  const Prefix& seen = before->prefix;
  // The end may be among the frames after it, which only all of its group can rebuild.
  const bool may_near_end = care == Locator::Care::wary && p.has_parity() && seen.chunk < chunk;
  if (seen.ends_content() || may_near_end) {
    return locator.scope_from(start_for(seen.chunk, p.compressed() ? 0 : seen.frame));
  }
  return {{before->at}, place_of(seen, p)};
}

Scope SeekIndex::scope_across_damage(std::uint64_t offset) {
  const Parameters& p = parameters_;
  const std::uint32_t first = group_start(frame_before(offset), p);
  const MapPointer map = map_of(offset / p.chunk_size);
  if (map && first != 0) {
    const Location before = location_of(*map, first - 1);
    const auto seen = locator_.frame_at(before);
    if (seen && !seen->annex && seen->chunk == map->chunk && seen->frame == first - 1 &&
        !seen->ends_chunk()) {
      return {{before}, place_of(*seen, p)};
    }
  }
  return wide_scope(offset, Locator::Care::wary);
}

std::optional<Scope> SeekIndex::exact_annex_scope(std::uint64_t chunk) const {
  const auto seen = locator_.last_at_or_before({chunk, Range::to_end});
  if (!seen || seen->prefix.chunk != chunk) return std::nullopt;
  Location start = seen->at;
  start.offset -= std::min(start.offset, stored_offset(seen->prefix, parameters_));
  return Scope{{start}, data_place(chunk, 0, parameters_)};
}

Scope SeekIndex::wide_annex_scope(std::uint64_t chunk, Locator::Care care) const {
  return Locator(session_.volumes(), parameters_, care).scope_from({chunk, 0});
}

// The frames that show where the plaintext ends, if that is at or before `offset`.
std::optional<Scope> SeekIndex::scope_of_end(std::uint64_t offset) {
  const Parameters& p = parameters_;
  // Otherwise a wide scan reads no more than these.
  if (!p.compressed() && !p.has_parity()) return std::nullopt;
  const auto last = locator_.before_annex(locator_.last_frame());
  if (!last || !last->prefix.ends_content()) return std::nullopt;
  const MapPointer map = map_of(last->prefix.chunk);
  if (!map) return std::nullopt;
  const std::uint64_t size = p.compressed() ? map->plaintext_size : body_end(last->prefix, p);
  if (offset < map->chunk * p.chunk_size + size) return std::nullopt;
  if (p.compressed()) return scope_of_table(*map);
  const std::uint32_t frame = last->prefix.frame;
  return Scope{{location_of(*map, frame), location_after(*map, frame)},
               data_place(map->chunk, frame, p)};
}

SeekIndex* SeekIndex::with_spares(const std::string& cause) {
  ReadSession* const healed = session_.with_spares(cause);
  const std::lock_guard lock(mutex_);
  if (healed != nullptr && !healed_) healed_ = std::make_unique<SeekIndex>(*healed);
  return healed_.get();
}

}  // namespace arc::detail
