#pragma once

#include "format/parameters.hpp"

// The labels and the seek table of a compressed body.
namespace arc::detail {

inline constexpr std::size_t marker_size = 16;
/// Labels and tables start alike: a magic number, a size and the marker.
inline constexpr std::size_t marker_offset = 8;
inline constexpr std::size_t label_size = 36;
inline constexpr std::size_t table_footer_size = 8;

struct Label {
  std::uint32_t number = 0;
  std::uint32_t compressed_size = 0;
  std::uint32_t plaintext_size = 0;
};

struct SeekTable {
  std::vector<std::uint32_t> compressed_sizes;
  std::uint64_t plaintext_size = 0;
};

constexpr std::size_t table_size(std::size_t blocks) {
  return marker_offset + marker_size + 4 * blocks + table_footer_size;
}
std::uint64_t max_body_size(const Parameters& p);

void encode_label(const Label& label, Bytes marker, std::uint8_t* out);
ByteVector encode_table(const SeekTable& table, Bytes marker);

/// These take `label_size` bytes, and give nothing for what is malformed or past a limit.
std::optional<Label> parse_label(Bytes bytes, Bytes marker, const Parameters& p);
std::optional<std::size_t> table_size_from_start(Bytes bytes, const Parameters& p);

std::optional<std::size_t> table_size_from_footer(Bytes footer, const Parameters& p);
std::optional<SeekTable> parse_table(Bytes bytes, Bytes marker, const Parameters& p);

}  // namespace arc::detail
