#pragma once

#include "format/parameters.hpp"
#include "volume/volumes.hpp"

namespace arc::detail {

/// Where every header copy of the archive belongs, in order, intact or not. It reads a few prefixes
/// and one frame for each chunk. It throws unless all the chunks are there, in place, and alone.
std::vector<Location> locate_header_copies(Volumes& volumes, const Parameters& parameters);

}  // namespace arc::detail
