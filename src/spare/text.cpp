#include "spare/text.hpp"

#include "arc/error.hpp"
#include "base/archive_names.hpp"
#include "base/text.hpp"
#include "format/fields.hpp"
#include "format/header.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view text_size_name = "text-size: ";
/// A fixed width, so that the size does not depend on itself.
constexpr std::size_t text_size_digits = 8;
constexpr std::uint64_t most_segment_size = std::uint64_t{1} << 54;

std::string chunk_line(const CoveredChunk& chunk, std::size_t header_size) {
  const std::string middle =
      chunk.middle_header != 0 ? std::to_string(chunk.middle_header) + " " : "";
  return "chunk: " + std::to_string(chunk.number) + " nonce=" + to_hex(chunk.nonce) +
         " length=" + std::to_string(chunk.length) + " headers=0 " + middle +
         std::to_string(chunk.length - header_size) + "\n";
}

CoveredChunk parse_chunk_line(FieldReader line, const SparePlan& plan) {
  const std::uint64_t header = plan.header_size;
  CoveredChunk chunk;
  chunk.number = static_cast<std::uint32_t>(line.number("chunk: ", 0, plan.chunks - 1));
  line.hex(" nonce=", chunk.nonce);
  chunk.length = line.number(" length=", 2 * header,
                             plan.is_set() ? plan.segment_size : std::uint64_t{1} << 44);
  const std::uint64_t second = line.number(" headers=0 ", header, chunk.length - header);
  if (line.rest().empty()) return chunk;
  if (second > chunk.length - 2 * header) line.refuse();
  chunk.middle_header = second;
  return chunk;
}

/// What it leaves unchecked shows when the result is encoded again.
SpareText parse_spare_lines(std::string_view rest) {
  const auto line = [&] { return FieldReader(take_until(rest, '\n')); };
  const auto count = [&](std::string_view name, std::uint64_t least, std::uint64_t most) {
    return static_cast<std::uint32_t>(line().number(name, least, most));
  };
  SpareText text;
  SparePlan& plan = text.order.plan;
  line();
  line();
  line().hex("archive-id: ", plan.id);
  plan.header_size = count("header-size: ", header_unit, max_header_size);
  plan.files = count("files: ", 1, max_chunk_files);
  plan.chunks = plan.is_set() ? count("chunks: ", plan.files, plan.files)
                              : count("chunks: ", 1, most_covered_chunks);
  line().hex("nonces: ", plan.nonces);
  plan.groups = count("groups: ", 1, plan.files);
  plan.block_size = count("block-size: ", least_spare_block, most_spare_block);
  plan.segment_size = line().number("segment-size: ", plan.block_size, most_segment_size);
  FieldReader spare = line();
  text.number = static_cast<std::uint32_t>(spare.number("spare: ", 0, max_chunk_files));
  text.order.spares =
      static_cast<std::uint32_t>(spare.number(" of ", text.number + 1, max_chunk_files));
  while (!rest.starts_with('\n')) text.chunks.push_back(parse_chunk_line(line(), plan));
  text.order.description = rest.substr(1);
  return text;
}

bool is_coherent(const SpareText& text) {
  const SparePlan& plan = text.order.plan;
  std::uint64_t due = text.number % plan.groups;
  for (const CoveredChunk& chunk : text.chunks) {
    if (chunk.number != due) return false;
    due += plan.groups;
  }
  // Group 0 is the largest, and has the most spares.
  const std::uint64_t segments =
      plan.is_set() ? divide_up(plan.files, plan.groups) : plan.segments(text.chunks);
  const auto is_text = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  const std::string& description = text.order.description;
  return due >= plan.chunks && is_header_size(plan.header_size) &&
         plan.segment_size % plan.block_size == 0 &&
         segments + divide_up(text.order.spares, plan.groups) <= most_in_spare_group &&
         std::ranges::all_of(description, is_text) &&
         (description.empty() || description.ends_with('\n')) &&
         description.find(spare_first_line) == std::string::npos;
}

}  // namespace

ByteVector encode_spare_text(const SpareText& text) {
  const SparePlan& plan = text.order.plan;
  std::string lines;
  const auto add = [&](std::string_view name, const std::string& value) {
    lines.append(name).append(": ").append(value).append("\n");
  };
  add("archive-id", to_hex(plan.id));
  add("header-size", std::to_string(plan.header_size));
  add("files", std::to_string(plan.files));
  add("chunks", std::to_string(plan.chunks));
  add("nonces", to_hex(plan.nonces));
  add("groups", std::to_string(plan.groups));
  add("block-size", std::to_string(plan.block_size));
  add("segment-size", std::to_string(plan.segment_size));
  add("spare", std::to_string(text.number) + " of " + std::to_string(text.order.spares));
  for (const CoveredChunk& chunk : text.chunks) lines += chunk_line(chunk, plan.header_size);
  lines.append("\n").append(text.order.description);

  std::string whole = std::string(spare_first_line).append(text_size_name);
  const std::size_t size = whole.size() + text_size_digits + 1 + lines.size() + checksum_line_size;
  const std::string digits = std::to_string(size);
  whole.append(text_size_digits - digits.size(), '0').append(digits).append("\n").append(lines);
  ByteVector bytes(whole.begin(), whole.end());
  bytes.resize(size);
  set_header_checksum(bytes);
  return bytes;
}

std::optional<std::size_t> declared_text_size(Bytes start) {
  std::string_view rest = text_of(start);
  for (const std::string_view literal : {spare_first_line, text_size_name}) {
    if (!rest.starts_with(literal)) return std::nullopt;
    rest.remove_prefix(literal.size());
  }
  const auto size = whole_number<std::size_t>(rest.substr(0, text_size_digits));
  return size >= checksum_line_size && size <= most_spare_text ? size : std::nullopt;
}

std::optional<SpareText> parse_spare_text(Bytes bytes) {
  if (declared_text_size(bytes) != bytes.size() || !header_checksum_matches(bytes)) return {};
  try {
    SpareText text = parse_spare_lines(text_of(bytes.first(bytes.size() - checksum_line_size)));
    if (is_coherent(text) && same_bytes(encode_spare_text(text), bytes)) return text;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace arc::detail
