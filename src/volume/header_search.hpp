#pragma once

#include <functional>

#include "format/header.hpp"
#include "format/prefix.hpp"
#include "volume/volumes.hpp"

// Finding headers. Whose they are, and which of them counts, is for own_header.hpp to say.
namespace arc::detail {

/// Parity puts a second header copy within this distance of the start.
inline constexpr std::uint64_t near_distance = max_group_bytes + 2 * max_header_size;

/// A header whose checksum holds, of whichever archive and format.
struct FoundHeader {
  Location at;
  ByteVector bytes;
  bool mended = false;  ///< one bit was corrected
  /// At a file's start: the bytes behind it that would be the id in a frame. It saves a request.
  ByteVector next_id;
};

struct HeaderCopy {
  Header header;
  ByteVector bytes;
  bool is_first = false;  ///< it stands, undamaged, at the very start
};

/// Each looks where those before it do, and in an order that depends on the stored bytes alone.
enum class Reach {
  ends,       ///< the first copy and the last; in a pipe, all within `near_distance`
  near_ends,  ///< all within `near_distance`, in order, and then both ends of every file
  everywhere,
};

/// Sectors that cannot be read come back as zeros.
ByteVector read_up_to(const RandomSource& file, std::uint64_t offset, std::size_t size);

std::optional<FoundHeader> header_at_start(const Volumes& volumes, std::size_t part = 0);

/// Offers headers until `accept` takes one, and returns whether it did.
bool search_any_headers(const Volumes& volumes, Reach reach,
                        const std::function<bool(FoundHeader)>& accept);
/// The same, for the headers that this arc can parse.
bool search_headers(const Volumes& volumes, Reach reach,
                    const std::function<bool(HeaderCopy)>& accept);

/// The first of a file's early frames, of whichever archive, that lies where `layout` puts it.
std::optional<Prefix> early_prefix(const RandomSource& file, Parameters layout, std::uint32_t from);

}  // namespace arc::detail
