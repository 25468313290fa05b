#pragma once

#include "format/parameters.hpp"

namespace arc::detail {

using Nonce = ByteArray<16>;

/// What a frame is the last of. `data` is the end of the plaintext where an annex follows, and is
/// stored as `archive` is.
enum class Ending : std::uint8_t { none, chunk, data, archive };

/// The clear start of a frame. A parity frame repeats that of its group's last data frame.
struct Prefix {
  Nonce nonce{};
  Nonce link{};
  std::uint32_t chunk = 0;
  std::uint32_t frame = 0;
  std::uint32_t length = 0;
  Ending ending = Ending::none;
  std::optional<std::uint8_t> parity;  ///< a parity frame's number in its group
  bool annex = false;

  bool ends_chunk() const { return ending != Ending::none; }
  /// Whether it ends the plaintext, or the annex.
  bool ends_content() const { return ending >= Ending::data; }
  bool ends_archive() const { return ending == Ending::archive; }
  Prefix as_data() const;
  /// That of the full data frame `number` in the same chunk.
  Prefix of_full_frame(std::uint32_t number, const Parameters& parameters) const;

  bool operator==(const Prefix&) const = default;
};

inline constexpr std::size_t length_field_offset = 56;

void encode_prefix(const Prefix& prefix, const ArchiveId& id, std::uint8_t* out);
/// Nothing unless `bytes` starts with a prefix that could stand somewhere in this archive.
std::optional<Prefix> parse_prefix(Bytes bytes, const Parameters& parameters);

}  // namespace arc::detail
