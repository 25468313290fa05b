#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/checksum.hpp"
#include "format/parameters.hpp"
#include "format/slot.hpp"

namespace arc::detail {

/// How a header of any format starts.
inline constexpr std::string_view header_marker = "arc encrypted archive, format ";
/// The marker, one digit and a line end.
inline constexpr std::size_t first_line_size = header_marker.size() + 2;
/// Enough of a header to hold its `header-size` line.
inline constexpr std::size_t header_lead = 72;
/// The `hmac` and `checksum` lines.
inline constexpr std::size_t header_tail_size = 71 + checksum_line_size;

class SigningKey;

struct OpeningSignature {
  std::string time;  ///< as in 2026-12-31T23:59:59Z
  ByteVector sshsig;
  /// Not stored. A writer keeps it for the closing signature, since a pipe gives a key only once.
  mutable std::shared_ptr<const SigningKey> key{};

  bool operator==(const OpeningSignature& other) const {
    return time == other.time && sshsig == other.sshsig;
  }
};

struct Header {
  Parameters parameters;
  std::uint64_t generation = 1;
  std::vector<Slot> slots;
  std::string description;
  ByteArray<32> hmac{};
  std::optional<OpeningSignature> signature;

  /// Whether this is a copy of `other`, whatever its slots.
  bool same_archive(const Header& other) const {
    return parameters == other.parameters && description == other.description &&
           signature == other.signature;
  }
  bool operator==(const Header&) const = default;
};

/// The first line of a header of a format from 1 to `newest_format`, with its line end.
std::string_view first_line_of(unsigned format);
/// The format that the first line of `text` names, if it is one that this arc reads.
std::optional<unsigned> known_format(std::string_view text);

/// The size that the start of a header claims, whether or not it is within the limit.
std::optional<std::uint64_t> declared_header_size(Bytes start);
constexpr bool is_header_size(std::uint64_t size) {
  return size != 0 && size <= max_header_size && size % header_unit == 0;
}

/// Whether a whole header has this id, without parsing it all.
bool names_archive(Bytes header, const ArchiveId& id);

/// Takes a whole header whose checksum has passed. Encoding the result gives the same bytes.
Header parse_header(Bytes bytes);

/// The lines that the chunk keys bind.
std::string encode_parameters(const Parameters& parameters);
/// The least `header-size` that holds this header, before rounding up.
std::size_t space_needed(const Header& header);
/// The bytes that `hmac` covers. The header must fit its size.
ByteVector encode_header_text(const Header& header);
ByteVector encode_header(const Header& header);

}  // namespace arc::detail
