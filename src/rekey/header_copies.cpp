#include "rekey/header_copies.hpp"

#include "base/options.hpp"
#include "scan/locator.hpp"

namespace arc::detail {
namespace {

bool only_nuls_follow(const Volumes& volumes, Location at) {
  Window window(volumes.open(at.part), {at.offset, Range::to_end});
  ByteVector buffer(header_unit);
  while (const std::size_t count = window.take(buffer)) {
    if (length_before_nuls(Bytes(buffer).first(count)) != 0) return false;
  }
  return true;
}

/// Bytes that were lost and as many inserted can leave frames where a header copy belongs.
bool frame_overlaps_copy(Volumes& volumes, const Parameters& p, Location copy) {
  const Range place{copy.offset, p.header_size};
  Window window(volumes.open(copy.part), place);
  const Bytes bytes = window.peek(copy.offset, p.header_size);
  if (bytes.size() < p.header_size || header_checksum_matches(bytes)) return false;
  const Location begin{copy.part, copy.offset - at_most(copy.offset, p.stride())};
  RecordCursor cursor(volumes, p, {begin, Location{copy.part, end_of(place) + p.stride()}});
  while (const auto record = cursor.next()) {
    if (record->kind == Record::Kind::frame && overlaps_any({place}, record->stored())) return true;
  }
  return false;
}

Error unusable_for_rekey(Code code, const std::string& message) {
  return {code, message,
          "nothing was changed; name a set without its number, and see that " + option::verify +
              " passes"};
}

/// Tells a chunk that is absent or cut from one that is damaged, by the last frame it has.
Error chunk_not_found(const Volumes& volumes, const Locator& locator, std::uint32_t chunk,
                      Location start) {
  const std::string number = std::to_string(chunk);
  const auto& part = volumes.parts()[start.part];
  const auto seen = locator.last_at_or_before({chunk, Range::to_end});
  if (!seen || seen->prefix.chunk != chunk) {
    if (part.chunk == chunk) {
      return unusable_for_rekey(Code::damaged,
                                part.name + " does not hold this archive's chunk " + number);
    }
    return unusable_for_rekey(Code::truncated, file_for_missing_chunk(volumes, start.part, chunk) +
                                                   ": chunk " + number + " is missing");
  }
  const auto last = locator.last_frame();
  if (!seen->prefix.ends_chunk() && (part.chunk || (last && last->prefix == seen->prefix))) {
    return unusable_for_rekey(Code::truncated,
                              part.name + ": the end of chunk " + number + " is lost");
  }
  return unusable_for_rekey(Code::damaged, part.name + ": chunk " + number + " is damaged");
}

}  // namespace

std::vector<Location> locate_header_copies(Volumes& volumes, const Parameters& p) {
  const Locator locator(volumes, p);
  const std::vector<Part>& parts = volumes.parts();
  std::vector<Location> copies;
  Location start;
  for (std::uint32_t chunk = 0;; ++chunk) {
    const auto last = locator.chunk_end(chunk, start);
    if (!last ||
        !locator.frame_is_sound({start.part, start.offset + stored_offset(*last, p)}, *last)) {
      throw chunk_not_found(volumes, locator, chunk, start);
    }
    for (const std::uint64_t offset : header_offsets(*last, p)) {
      copies.push_back({start.part, start.offset + offset});
      if (frame_overlaps_copy(volumes, p, copies.back())) {
        throw unusable_for_rekey(Code::damaged, parts[start.part].name + ": frames of chunk " +
                                                    std::to_string(chunk) + " are out of place");
      }
    }
    start.offset += stored_chunk_size(*last, p);
    const std::string& name = parts[start.part].name;
    if (start.offset > parts[start.part].size) {
      throw unusable_for_rekey(Code::truncated,
                               name + " is cut short in chunk " + std::to_string(chunk));
    }
    const bool part_is_done = only_nuls_follow(volumes, start);
    const bool is_last_part = start.part + 1 == parts.size();
    if (last->ends_archive()) {
      if (part_is_done && is_last_part) return copies;
      // It might hold header copies that would keep the old keys.
      throw unusable_for_rekey(Code::damaged, name + ": there is more after the archive's end");
    }
    if (part_is_done && !is_last_part) start = {start.part + 1, 0};
  }
}

}  // namespace arc::detail
