#include "volume/first_frame.hpp"

#include "format/checksum.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t longest_payload = 16 * MiB;

/// Its last 8 bytes are small numbers, and its id and nonce are random, so they have few zeros.
bool could_be_prefix(const std::uint8_t* at) {
  const std::uint8_t* const last = at + length_field_offset;
  return last[0] <= 1 && last[4] <= 1 && last[5] <= 3 && last[7] <= 1 &&
         (at[0] | at[1] | at[2] | at[3] | at[4] | at[5]) != 0 && std::count(at, at + 32, 0) < 12;
}

/// Adds the bytes that it has looked at to `work`.
bool holds_sound_frame(Window& window, std::uint64_t offset, std::size_t length,
                       std::uint64_t& work) {
  const auto fits = [&](std::size_t payload) {
    const Bytes frame = window.peek(offset, payload + frame_overhead);
    work += frame.size();
    return frame.size() == payload + frame_overhead && frame_crc_matches(frame);
  };
  if (length > longest_payload) return false;
  if (fits(length)) return true;

  // With parity, zeros fill a short frame up to a size that is not known. Its tag may add a few.
  std::size_t padded = length;
  for (std::size_t zeros = KiB; zeros == KiB && padded < longest_payload; padded += zeros) {
    const std::string_view more = text_of(window.peek(offset + prefix_size + padded, KiB));
    zeros = std::min(more.find_first_not_of('\0'), more.size());
  }
  for (std::size_t in_tag = 0; in_tag < 4 && padded - in_tag > length; ++in_tag) {
    if (fits(padded - in_tag)) return true;
  }
  return false;
}

}  // namespace

std::optional<FoundFrame> first_frame_in(const Volumes& volumes, std::size_t part, Range range,
                                         const std::optional<ArchiveId>& only) {
  constexpr std::size_t step = 16 * KiB;
  Window window(volumes.open(part), {range.offset, Range::to_end});
  std::uint64_t work = 0;
  for (std::uint64_t offset = range.offset; offset < end_of(range);) {
    window.move_to(offset);
    const Bytes ahead = window.peek(offset, at_most(end_of(range) - offset, step) + prefix_size);
    if (ahead.size() <= prefix_size) break;
    const std::size_t starts = ahead.size() - prefix_size;
    std::size_t start = 0;
    while (start < starts && !could_be_prefix(&ahead[start])) ++start;
    offset += start;
    if (start == starts) continue;

    FoundFrame frame{{part, offset++}};
    copy_bytes(ahead.subspan(start, frame.id.size()), frame.id.data());
    copy_bytes(ahead.subspan(start, prefix_size), frame.prefix.data());
    // False starts may cost only so much for each byte passed.
    if (only.value_or(frame.id) != frame.id || work > 4 * (offset - range.offset) + 256 * MiB) {
      continue;
    }
    const auto length = load_big_endian<std::uint32_t>(&frame.prefix[length_field_offset]);
    if (holds_sound_frame(window, frame.at.offset, length, work)) return frame;
  }
  return std::nullopt;
}

std::optional<FoundFrame> first_frame_within(const Volumes& volumes, std::uint64_t distance) {
  for (std::size_t part = 0; part < volumes.parts().size() && distance != 0; ++part) {
    if (auto frame = first_frame_in(volumes, part, {0, distance})) return frame;
    distance -= std::min(distance, volumes.parts()[part].size);
  }
  return std::nullopt;
}

}  // namespace arc::detail
