#include "format/layout.hpp"

namespace arc::detail {

Place data_place(std::uint64_t chunk, std::uint32_t frame, const Parameters& p) {
  if (!p.has_parity()) return {chunk, frame};
  return {chunk, frame + std::uint64_t{frame / p.group_data} * p.group_parity};
}

Place place_of(const Prefix& prefix, const Parameters& p) {
  if (!prefix.parity) return data_place(prefix.chunk, prefix.frame, p);
  const Place first = data_place(prefix.chunk, group_start(prefix.frame, p), p);
  return {first.chunk, first.rank + p.group_data + *prefix.parity};
}

Place place_after(const Prefix& prefix, const Parameters& p) {
  if (prefix.ends_chunk()) {
    Prefix next = prefix;
    next.parity = static_cast<std::uint8_t>(prefix.parity ? *prefix.parity + 1 : 0);
    if (*next.parity < p.group_parity) return place_of(next, p);
    return {std::uint64_t{prefix.chunk} + 1, 0};
  }
  return {prefix.chunk, place_of(prefix, p).rank + 1};
}

bool may_follow(const Prefix& earlier, const Prefix& later, const Parameters& p) {
  if (place_of(later, p) <= place_of(earlier, p)) return false;
  if (later.chunk != earlier.chunk) {
    if (earlier.annex || earlier.ending == Ending::data)
      return later.annex && !earlier.ends_archive();
    return !earlier.ends_archive();
  }
  if (later.nonce != earlier.nonce || later.link != earlier.link || later.annex != earlier.annex)
    return false;
  const bool same_group = group_start(later.frame, p) == group_start(earlier.frame, p);
  if (earlier.ends_chunk() || (same_group && earlier.parity) || later.frame <= earlier.frame) {
    return later.as_data() == earlier.as_data();
  }
  return true;
}

std::uint32_t group_start(std::uint32_t frame, const Parameters& p) {
  return p.has_parity() ? frame - frame % p.group_data : frame;
}

std::size_t stored_size(const Prefix& prefix, const Parameters& p) {
  return p.has_parity() ? p.stride() : prefix.length + frame_overhead;
}

std::uint64_t data_offset(std::uint32_t frame, const Parameters& p) {
  const std::size_t headers = p.has_parity() && frame >= p.group_data ? 2 : 1;
  return headers * p.header_size + data_place(0, frame, p).rank * p.stride();
}

std::uint64_t stored_offset(const Prefix& prefix, const Parameters& p) {
  const std::uint64_t frames_on = prefix.parity ? *prefix.parity + 1 : 0;
  return data_offset(prefix.frame, p) + frames_on * p.stride();
}

std::uint64_t middle_header_offset(const Prefix& known, const Parameters& p) {
  const std::uint64_t data_frames = std::min(known.frame + 1, p.group_data);
  return p.header_size + (data_frames + p.group_parity) * p.stride();
}

std::uint64_t stored_chunk_size(const Prefix& last, const Parameters& p) {
  const std::size_t headers = p.has_parity() && last.frame < p.group_data ? 2 : 1;
  return data_offset(last.frame, p) + stored_size(last, p) +
         std::uint64_t{p.group_parity} * p.stride() + headers * p.header_size;
}

std::vector<std::uint64_t> header_offsets(const Prefix& last, const Parameters& p) {
  const std::uint64_t closing = stored_chunk_size(last, p) - p.header_size;
  if (!p.has_parity()) return {0, closing};
  return {0, middle_header_offset(last, p), closing};
}

Prefix last_of_full_chunk(const Parameters& p) {
  Prefix last;
  last.frame = static_cast<std::uint32_t>((p.chunk_size - 1) / p.frame_size);
  last.length = static_cast<std::uint32_t>((p.chunk_size - 1) % p.frame_size + 1);
  last.ending = Ending::chunk;
  return last;
}

bool is_full_before(const Prefix& earlier, const Prefix& later, const Parameters& p) {
  return !p.compressed() && earlier.annex == later.annex;
}

std::uint64_t body_end(const Prefix& prefix, const Parameters& p) {
  return std::uint64_t{prefix.frame} * p.frame_size + prefix.length;
}

}  // namespace arc::detail
