#include "scan/locator.hpp"

#include <bit>

#include "os/search.hpp"

namespace arc::detail {

std::optional<Prefix> Locator::prefix_at(Location at) const {
  if (at.offset >= volumes_.parts()[at.part].size) return std::nullopt;
  ByteArray<prefix_size> bytes{};
  std::vector<Range> unreadable;
  const std::size_t count =
      read_around_faults(*volumes_.open_to_scan(at.part), at.offset, bytes, unreadable);
  return parse_prefix({bytes.data(), count}, parameters_);
}

std::optional<Sighting> Locator::first_marker(std::size_t part, Range range) const {
  // In a sound archive no two markers are farther apart than this.
  const std::size_t reach = parameters_.stride() + 3 * parameters_.header_size;
  const std::size_t length = at_most(range.length, reach);
  Window window(volumes_.open_to_scan(part), {range.offset, length + prefix_size});
  constexpr std::size_t step = 16 * KiB;
  for (std::size_t done = 0; done < length;) {
    const std::uint64_t offset = range.offset + done;
    const std::size_t span = std::min(step, length - done);
    const auto found =
        os::find_bytes(window.peek(offset, span + parameters_.id.size() - 1), parameters_.id);
    done += found ? *found + 1 : span;
    if (!found) continue;
    if (const auto prefix = parse_prefix(window.peek(offset + *found, prefix_size), parameters_)) {
      return Sighting{{part, offset + *found}, *prefix};
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> Locator::last_part_up_to(std::uint64_t chunk) const {
  const std::vector<Part>& parts = volumes_.parts();
  const auto after = std::partition_point(parts.begin(), parts.end(), [&](const Part& part) {
    return part.chunk.value_or(0) <= chunk;
  });
  if (after == parts.begin()) return std::nullopt;
  return after - parts.begin() - 1;
}

std::optional<Location> Locator::chunk_start(std::uint32_t chunk) const {
  const Parameters& p = parameters_;
  const auto part = last_part_up_to(chunk);
  if (!part) return std::nullopt;
  const std::uint32_t chunks_before = chunk - volumes_.parts()[*part].chunk.value_or(0);
  if (chunks_before == 0) return Location{*part, 0};
  if (volumes_.is_chunk_set()) return std::nullopt;
  if (!p.compressed()) {
    const std::uint64_t start = chunks_before * stored_chunk_size(last_of_full_chunk(p), p);
    const auto first = prefix_at({*part, start + p.header_size});
    if (first && first->chunk == chunk && first->frame == 0) return Location{*part, start};
  }
  std::uint64_t low = 0;
  std::uint64_t high = volumes_.parts()[*part].size;
  while (low + frame_overhead < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    const auto seen = first_marker(*part, range_between(middle, high));
    if (!seen) {
      high = middle;
    } else if (seen->prefix.chunk < chunk) {
      low = seen->at.offset + stored_size(seen->prefix, p);
    } else {
      const std::uint64_t before = std::min(stored_offset(seen->prefix, p), seen->at.offset);
      if (seen->prefix.chunk == chunk) return Location{*part, seen->at.offset - before};
      high = std::min(middle, seen->at.offset - before);
    }
  }
  return std::nullopt;
}

std::optional<Prefix> Locator::chunk_end(std::uint32_t chunk, Location start) const {
  const Parameters& p = parameters_;
  const std::uint64_t part_size = volumes_.parts()[start.part].size;
  const std::uint64_t room = part_size - std::min(start.offset, part_size);
  const std::uint64_t most_body = p.compressed() ? max_body_size(p) : p.chunk_size;
  std::uint64_t high = std::min(divide_up(most_body, p.frame_size), room / p.stride() + 1);

  // The first guess is that the chunk is full, or takes up the rest of its file.
  const std::uint64_t after_data = std::uint64_t{p.group_parity} * p.stride() + p.header_size;
  std::uint64_t guess = 0;
  for (std::uint64_t step = std::bit_floor(high); step != 0; step /= 2) {
    const auto frame = static_cast<std::uint32_t>(guess + step);
    if (frame < high && data_offset(frame, p) + after_data < room) guess = frame;
  }

  for (std::uint64_t low = 0; low < high; guess = low + (high - low) / 2) {
    const auto frame = static_cast<std::uint32_t>(guess);
    const auto seen = prefix_at({start.part, start.offset + data_offset(frame, p)});
    if (!seen || seen->chunk != chunk || seen->frame != frame || seen->parity) {
      high = guess;
    } else if (seen->ends_chunk()) {
      return seen;
    } else {
      low = guess + 1;
    }
  }
  return std::nullopt;
}

std::optional<Sighting> Locator::scan_for_frame(std::size_t part, Range range) const {
  const Location stop{part, end_of(range) + parameters_.stride()};
  RecordCursor cursor(volumes_, parameters_, {{part, range.offset}, stop});
  while (const auto record = cursor.next()) {
    if (record->at.offset >= end_of(range)) break;
    if (record->kind == Record::Kind::frame) return Sighting{record->at, record->prefix};
  }
  return std::nullopt;
}

std::optional<Sighting> Locator::first_sound(std::size_t part, Range range) const {
  constexpr auto frameless = KnownDamage::Kind::frameless;
  const auto known = volumes_.remember_damage();
  for (std::uint64_t offset = range.offset; offset < end_of(range);) {
    const Range passed = known->next(frameless, part, offset);
    if (passed.offset > offset) {
      const std::uint64_t end = std::min(passed.offset, end_of(range));
      const auto seen = scan_for_frame(part, range_between(offset, end));
      const Range empty = range_between(offset, seen ? seen->at.offset : end);
      // Shorter gaps lie between any two frames.
      if (empty.length > 2 * parameters_.stride()) known->add(frameless, part, empty);
      if (seen) return seen;
    }
    offset = end_of(passed);
  }
  return std::nullopt;
}

std::optional<Prefix> Locator::frame_at(Location at) const {
  const auto seen = first_sound(at.part, {at.offset, 1});
  return seen ? std::optional(seen->prefix) : std::nullopt;
}

std::optional<Sighting> Locator::last_near(Location end) const {
  const std::uint64_t start =
      end.offset - at_most(end.offset, parameters_.stride() + 2 * parameters_.header_size);
  RecordCursor cursor(volumes_, parameters_, {{end.part, start}, end});
  std::optional<Sighting> last;
  while (const auto record = cursor.next()) {
    if (record->kind == Record::Kind::frame) last = {record->at, record->prefix};
  }
  return last;
}

std::optional<Sighting> Locator::bisect(Place place, Location end) const {
  std::optional<Sighting> best = last_near(end);
  if (best && place_of(best->prefix, parameters_) <= place) return best;
  best.reset();
  std::uint64_t low = 0;
  std::uint64_t high = end.offset;
  while (low + frame_overhead <= high) {
    const std::uint64_t middle = low + (high - low - frame_overhead) / 2;
    const auto seen = first_sound(end.part, range_between(middle, high - frame_overhead + 1));
    if (!seen || place_of(seen->prefix, parameters_) > place) {
      high = middle + frame_overhead - 1;
      continue;
    }
    best = seen;
    if (place_of(seen->prefix, parameters_) == place) break;
    low = seen->at.offset + stored_size(seen->prefix, parameters_);
  }
  return best;
}

// The end of the last frame shortly before `seen` that it cannot follow, or else its own start if
// one shortly after it cannot follow. Either may be the stray, which a scan from before both can
// tell. Without parity, a whole read gets past a stray frame only in a ruined header copy or in the
// annex, so any other disorder is left to fail.
std::optional<Location> Locator::end_of_contradiction(const Sighting& seen) const {
  const Parameters& p = parameters_;
  const auto [part, at] = seen.at;
  const Range nearby = range_between(at - at_most(at, p.header_size), at + p.header_size);
  const Location begin{part, at - std::min(at, longest_healed_run(p))};
  RecordCursor cursor(volumes_, p,
                      {begin, Location{part, end_of(nearby) + p.header_size + p.stride()}});
  std::optional<Location> end;
  bool may_be_passed = p.has_parity();
  while (const auto record = cursor.next()) {
    may_be_passed |=
        record->kind == Record::Kind::garbage && overlaps_any({nearby}, record->stored());
    if (record->kind == Record::Kind::frame && record->at < seen.at &&
        !may_follow(record->prefix, seen.prefix, p)) {
      end = {part, end_of(record->stored())};
      may_be_passed |= record->prefix.annex || record->prefix.ending == Ending::data;
    }
    if (record->kind == Record::Kind::frame && record->at > seen.at && !end &&
        !may_follow(seen.prefix, record->prefix, p)) {
      end = seen.at;
    }
  }
  return may_be_passed ? end : std::nullopt;
}

std::optional<Sighting> Locator::last_at_or_before(Place place) const {
  constexpr int most_strays = 16;
  const auto last_part = last_part_up_to(place.chunk);
  for (std::size_t part = last_part ? *last_part + 1 : 0; part-- > 0;) {
    auto best = bisect(place, {part, volumes_.parts()[part].size});
    for (int strays = 0; care_ == Care::wary && best && strays < most_strays; ++strays) {
      const auto end = end_of_contradiction(*best);
      if (!end) break;
      best = bisect(place, *end);
    }
    if (best) return best;
  }
  return std::nullopt;
}

std::optional<Sighting> Locator::last_frame() const {
  return last_at_or_before({Range::to_end, 0});
}

std::optional<Sighting> Locator::first_frame() const {
  return first_sound(0, {0, at_most(volumes_.parts().front().size, max_group_bytes)});
}

std::optional<Sighting> Locator::before_annex(std::optional<Sighting> seen) const {
  while (seen && seen->prefix.annex) {
    if (seen->prefix.chunk == 0) return std::nullopt;
    seen = last_at_or_before({seen->prefix.chunk - 1, Range::to_end});
  }
  return seen;
}

std::vector<Range> Locator::missing_chunks() const {
  std::vector<Range> missing;
  std::uint64_t due = 0;
  for (const Part& part : volumes_.parts()) {
    if (!part.chunk) break;
    if (*part.chunk > due && due != 0 && !volumes_.is_chunk_set()) {
      // The file before may hold several chunks.
      const auto last = last_at_or_before({*part.chunk - 1, Range::to_end});
      if (last) due = std::max(due, std::uint64_t{last->prefix.chunk} + 1);
    }
    if (*part.chunk > due) missing.push_back(range_between(due, *part.chunk));
    due = std::uint64_t{*part.chunk} + 1;
  }
  return missing;
}

Scope Locator::scope_from(Place place) const {
  Scope scope;
  if (const auto seen = last_at_or_before(place)) {
    scope.region.begin = seen->at;
    scope.from = place_of(seen->prefix, parameters_);
  }
  return scope;
}

Scope Locator::scope_of_chunk(std::uint64_t chunk) const {
  Scope scope;
  if (const auto part = volumes_.part_named_for(chunk); part && volumes_.is_chunk_set()) {
    scope.region.begin = {*part, 0};
    scope.region.last_part = part;
    scope.from = {chunk, 0};
  } else if (volumes_.seekable() && chunk != 0) {
    scope = scope_from({chunk - 1, Range::to_end});
  }
  scope.only_chunk = chunk;
  return scope;
}

}  // namespace arc::detail
