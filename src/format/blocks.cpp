#include "format/blocks.hpp"

#include "crypto/guarded.hpp"

namespace arc::detail {
namespace {

constexpr std::uint32_t label_magic = 0x184d2a50;
constexpr std::uint32_t table_magic = 0x184d2a51;
constexpr std::size_t after_marker = marker_offset + marker_size;

std::uint32_t word_at(Bytes bytes, std::size_t offset) {
  return load_little_endian<std::uint32_t>(&bytes[offset]);
}

void encode_skippable(std::uint32_t magic, std::size_t size, Bytes marker, std::uint8_t* out) {
  store_little_endian(magic, out);
  store_little_endian(static_cast<std::uint32_t>(size - marker_offset), out + 4);
  copy_bytes(marker, out + marker_offset);
}

bool is_skippable(Bytes bytes, std::uint32_t magic, Bytes marker) {
  return word_at(bytes, 0) == magic && word_at(bytes, 4) == bytes.size() - marker_offset &&
         equal_in_constant_time(bytes.subspan(marker_offset, marker_size), marker);
}

std::size_t blocks_for(std::uint64_t plaintext_size, const Parameters& p) {
  return static_cast<std::size_t>(divide_up(plaintext_size, p.block_size));
}

bool is_compressed_size(std::uint32_t size, const Parameters& p) {
  return size != 0 && size <= p.max_compressed_block();
}

}  // namespace

std::uint64_t max_body_size(const Parameters& p) {
  const std::size_t blocks = blocks_for(p.chunk_size, p);
  return std::uint64_t{blocks} * (label_size + p.max_compressed_block()) + table_size(blocks);
}

void encode_label(const Label& label, Bytes marker, std::uint8_t* out) {
  encode_skippable(label_magic, label_size, marker, out);
  store_little_endian(label.number, out + after_marker);
  store_little_endian(label.compressed_size, out + after_marker + 4);
  store_little_endian(label.plaintext_size, out + after_marker + 8);
}

ByteVector encode_table(const SeekTable& table, Bytes marker) {
  ByteVector bytes(table_size(table.compressed_sizes.size()));
  encode_skippable(table_magic, bytes.size(), marker, bytes.data());
  std::uint8_t* at = &bytes[after_marker];
  for (const std::uint32_t size : table.compressed_sizes) {
    store_little_endian(size, at);
    at += sizeof size;
  }
  store_little_endian(table.plaintext_size, at);
  return bytes;
}

std::optional<Label> parse_label(Bytes bytes, Bytes marker, const Parameters& p) {
  if (!is_skippable(bytes, label_magic, marker)) return {};
  const Label label{word_at(bytes, after_marker), word_at(bytes, after_marker + 4),
                    word_at(bytes, after_marker + 8)};
  const std::uint64_t end = std::uint64_t{label.number} * p.block_size + label.plaintext_size;
  if (!is_compressed_size(label.compressed_size, p) || label.plaintext_size == 0 ||
      label.plaintext_size > p.block_size || end > p.chunk_size) {
    return {};
  }
  return label;
}

std::optional<std::size_t> table_size_from_start(Bytes bytes, const Parameters& p) {
  const std::uint64_t size = std::uint64_t{word_at(bytes, 4)} + marker_offset;
  if (word_at(bytes, 0) != table_magic || size < table_size(1) ||
      size > table_size(blocks_for(p.chunk_size, p))) {
    return {};
  }
  return static_cast<std::size_t>(size);
}

std::optional<std::size_t> table_size_from_footer(Bytes footer, const Parameters& p) {
  const auto plaintext_size = load_little_endian<std::uint64_t>(footer.data());
  if (plaintext_size == 0 || plaintext_size > p.chunk_size) return {};
  return table_size(blocks_for(plaintext_size, p));
}

std::optional<SeekTable> parse_table(Bytes bytes, Bytes marker, const Parameters& p) {
  const Bytes footer = bytes.last(table_footer_size);
  if (table_size_from_footer(footer, p) != bytes.size()) return {};
  if (!is_skippable(bytes, table_magic, marker)) return {};
  SeekTable table;
  table.plaintext_size = load_little_endian<std::uint64_t>(footer.data());
  for (std::size_t at = after_marker; at < bytes.size() - table_footer_size; at += 4) {
    table.compressed_sizes.push_back(word_at(bytes, at));
    if (!is_compressed_size(table.compressed_sizes.back(), p)) return {};
  }
  return table;
}

}  // namespace arc::detail
