#include "format/prefix.hpp"

#include "format/blocks.hpp"

namespace arc::detail {
namespace {

enum PrefixOffset : std::size_t {
  nonce_at = 16,
  link_at = 32,
  chunk_at = 48,
  frame_at = 52,
  kind_at = 60,
  ending_at = 61,
  parity_at = 62,
  annex_at = 63,
};

bool length_fits(const Prefix& prefix, const Parameters& p) {
  if (prefix.length == 0) return prefix.chunk == 0 && prefix.frame == 0 && prefix.ends_content();
  if (prefix.ends_chunk() ? prefix.length > p.frame_size : prefix.length != p.frame_size) {
    return false;
  }
  const std::uint64_t body = std::uint64_t{prefix.frame} * p.frame_size + prefix.length;
  if (p.compressed()) return body <= max_body_size(p);
  if (prefix.ending == Ending::chunk) return body == p.chunk_size;
  return prefix.ends_content() ? body <= p.chunk_size : body < p.chunk_size;
}

bool parity_fits(const Prefix& prefix, const Parameters& p) {
  if (!prefix.parity) return true;
  return *prefix.parity < p.group_parity &&
         (prefix.ends_chunk() || prefix.frame % p.group_data == p.group_data - 1);
}

}  // namespace

Prefix Prefix::as_data() const {
  Prefix data = *this;
  data.parity.reset();
  return data;
}

Prefix Prefix::of_full_frame(std::uint32_t number, const Parameters& parameters) const {
  return {nonce,        link, chunk, number, static_cast<std::uint32_t>(parameters.frame_size),
          Ending::none, {},   annex};
}

void encode_prefix(const Prefix& prefix, const ArchiveId& id, std::uint8_t* out) {
  copy_bytes(id, out);
  copy_bytes(prefix.nonce, out + nonce_at);
  copy_bytes(prefix.link, out + link_at);
  store_big_endian(prefix.chunk, out + chunk_at);
  store_big_endian(prefix.frame, out + frame_at);
  store_big_endian(prefix.length, out + length_field_offset);
  out[kind_at] = prefix.parity ? 1 : 0;
  out[ending_at] = prefix.ends_content() ? 3 : static_cast<std::uint8_t>(prefix.ending);
  out[parity_at] = prefix.parity.value_or(0);
  out[annex_at] = prefix.annex ? 1 : 0;
}

std::optional<Prefix> parse_prefix(Bytes bytes, const Parameters& p) {
  if (bytes.size() < prefix_size || !same_bytes(bytes.first(p.id.size()), p.id)) return {};
  const std::uint8_t kind = bytes[kind_at];
  const std::uint8_t ending = bytes[ending_at];
  if (kind > 1 || ending == 2 || ending > 3 || bytes[annex_at] > (p.has_annex() ? 1 : 0)) return {};
  if (kind == 0 && bytes[parity_at] != 0) return {};

  Prefix prefix;
  copy_bytes(bytes.subspan(nonce_at, prefix.nonce.size()), prefix.nonce.data());
  copy_bytes(bytes.subspan(link_at, prefix.link.size()), prefix.link.data());
  prefix.chunk = load_big_endian<std::uint32_t>(&bytes[chunk_at]);
  prefix.frame = load_big_endian<std::uint32_t>(&bytes[frame_at]);
  prefix.length = load_big_endian<std::uint32_t>(&bytes[length_field_offset]);
  prefix.annex = bytes[annex_at] == 1;
  prefix.ending = static_cast<Ending>(ending);
  if (prefix.ends_archive() && p.has_annex() && !prefix.annex) prefix.ending = Ending::data;
  if (kind == 1) prefix.parity = bytes[parity_at];

  if (prefix.chunk == 0 && prefix.annex) return {};
  if ((prefix.chunk == 0 || p.planned) && prefix.link != Nonce{}) return {};
  if (prefix.chunk > p.max_chunk() || !length_fits(prefix, p) || !parity_fits(prefix, p)) return {};
  return prefix;
}

}  // namespace arc::detail
