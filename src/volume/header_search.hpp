#pragma once

#include <functional>

#include "format/header.hpp"
#include "format/prefix.hpp"
#include "volume/volumes.hpp"

// Finding a header when nothing is known about the archive yet.
namespace arc::detail {

struct HeaderCopy {
  Header header;
  ByteVector bytes;
  bool is_first = false;  ///< it stands, undamaged, at the very start
};

enum class Reach {
  ends,       ///< the first copy and the last; in a pipe, as far as parity puts the second
  near_ends,  ///< also that far into a file, and both ends of every other file
  everywhere,
};

/// Offers each header copy that passes its checksum and parses, until `accept` takes one. Returns
/// false if none was taken.
bool search_headers(const Volumes& volumes, Reach reach,
                    const std::function<bool(HeaderCopy)>& accept);

/// The first of a file's early frames, of whichever archive, that lies where `layout` puts it.
std::optional<Prefix> early_prefix(const RandomSource& file, Parameters layout, std::uint32_t from);

/// The first copy that can be found. Otherwise it throws, and says what the input is instead.
HeaderCopy find_header(const Volumes& volumes, bool search_everywhere);

}  // namespace arc::detail
