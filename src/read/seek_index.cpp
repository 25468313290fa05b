#include "read/seek_index.hpp"

namespace arc::detail {
namespace {

/// Gathers the text of a chunk's last frames, provided that none is missing or suspect.
class BodyEnd final : public ScanListener {
 public:
  BodyEnd(ReadSession& session, const Prefix& last, std::uint32_t first_frame)
      : session_(session), last_(last), next_frame_(first_frame) {}

  ByteVector text() && { return complete_ && !spoilt_ ? std::move(text_) : ByteVector(); }

  void on_data(const Record& frame) override {
    spoilt_ |= frame.prefix.chunk != last_.chunk || frame.prefix.frame != next_frame_++;
    complete_ = frame.prefix == last_;
    if (!spoilt_) append(text_, frame.plaintext);
  }

  void on_finding(const Finding& finding) override {
    if (finding.damage.repairable) {
      session_.warn(sentence_for(finding) + "; run arc::repair()");
    } else {
      spoilt_ |= finding.damage.kind != Damage::Kind::parity;
    }
  }

 private:
  ReadSession& session_;
  Prefix last_;
  std::uint32_t next_frame_;
  ByteVector text_;
  bool complete_ = false;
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
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(recent_.begin(), recent_.end(),
                                    [&](const MapPointer& map) { return map->chunk == chunk; });
    if (found != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, found);
      return recent_.front();
    }
  }
  auto map = std::make_shared<ChunkMap>();
  map->chunk = static_cast<std::uint32_t>(chunk);
  const auto start = locator_.chunk_start(map->chunk);
  if (!start) return nullptr;
  map->start = *start;
  map->last = last_of_full_chunk(parameters_);
  if (parameters_.compressed() && !read_table(*map)) return nullptr;

  constexpr std::size_t most_kept = 32;
  const std::lock_guard lock(mutex_);
  recent_.push_front(map);
  if (recent_.size() > most_kept) recent_.pop_back();
  return map;
}

// At least the body's last `size` bytes, authenticated, or nothing.
ByteVector SeekIndex::read_body_end(const ChunkMap& map, std::size_t size) {
  const std::uint64_t body_size = body_end(map.last, parameters_);
  if (body_size < size) return {};
  const auto first = static_cast<std::uint32_t>((body_size - size) / parameters_.frame_size);
  const Scope scope{{location_of(map, first), location_after(map, map.last.frame)},
                    data_place(map.chunk, first, parameters_)};
  BodyEnd listener(session_, map.last, first);
  FrameScan(session_, scope, {Depth::plaintext, false}, 1, listener).run(false);
  return std::move(listener).text();
}

bool SeekIndex::read_table(ChunkMap& map) {
  const Parameters& p = parameters_;
  const auto last = locator_.chunk_end(map.chunk, map.start);
  if (!last) return false;
  map.last = *last;
  ByteVector text = read_body_end(map, table_footer_size);
  if (text.empty()) return false;
  const auto size = table_size_from_footer(Bytes(text).last(table_footer_size), p);
  if (size && text.size() < *size) text = read_body_end(map, *size);
  if (!size || text.empty()) return false;
  const auto table =
      parse_table(Bytes(text).last(*size), ChunkKeys(*session_.key(), p, *last).marker(), p);
  if (!table) return false;

  map.plaintext_size = table->plaintext_size;
  map.label_offsets = {0};
  for (const std::uint32_t block : table->compressed_sizes) {
    map.label_offsets.push_back(map.label_offsets.back() + label_size + block);
  }
  return map.label_offsets.back() + *size == body_end(*last, p) &&
         (last->ends_archive() || map.plaintext_size == p.chunk_size);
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
  if (!frame) return std::nullopt;
  Scope scope{{location_of(*first, *frame)}, data_place(first->chunk, *frame, parameters_)};
  const Location begin = scope.region.begin;
  if (begin.offset >= session_.volumes().parts()[begin.part].size) return std::nullopt;

  const std::uint64_t last_byte = end_of(range) - 1;
  if (const MapPointer last = map_of(last_byte / parameters_.chunk_size)) {
    scope.region.stop = location_after(*last, last_frame_for(*last, last_byte));
  }
  return scope;
}

Scope SeekIndex::wide_scope(std::uint64_t offset) {
  const Parameters& p = parameters_;
  const auto start_for = [&](std::uint64_t chunk, std::uint32_t frame) {
    return data_place(chunk, group_start(frame, p), p);
  };
  const std::uint64_t chunk = offset / p.chunk_size;
  auto frame = static_cast<std::uint32_t>(offset % p.chunk_size / p.frame_size);
  if (p.compressed()) {
    const MapPointer map = map_of(chunk);
    frame = map ? first_frame_for(*map, offset).value_or(0) : 0;
  }
  const Place wanted = start_for(chunk, frame);
  const auto before = locator_.last_at_or_before(wanted);
  if (!before) return {};
  const Prefix& seen = before->prefix;
  if (seen.ends_archive()) {
    return locator_.scope_from(start_for(seen.chunk, p.compressed() ? 0 : seen.frame));
  }
  return {{before->at}, place_of(seen, p)};
}

std::optional<std::uint64_t> SeekIndex::size_from_last_table() {
  const auto last = locator_.last_frame();
  if (!last || !last->prefix.ends_archive()) return std::nullopt;
  const MapPointer map = map_of(last->prefix.chunk);
  if (!map || !map->last.ends_archive()) return std::nullopt;
  return map->chunk * parameters_.chunk_size + map->plaintext_size;
}

}  // namespace arc::detail
