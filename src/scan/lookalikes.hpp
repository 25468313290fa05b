#pragma once

#include <set>

#include "io/storage.hpp"

namespace arc::detail {

/// Of files that are named like chunks, those that only look it, as NAME.261225 may for a date.
/// Only files far past the chunk before them are read, and in doubt a file counts as a chunk.
std::set<std::uint32_t> find_lookalikes(const std::map<std::uint32_t, Object>& files);

}  // namespace arc::detail
