#pragma once

#include <set>

#include "storage/storage.hpp"

namespace arc::detail {

/// Whether a file holds the chunk that its name says. It is unknown for a header with no frames.
std::optional<bool> holds_chunk(const Object& file, std::uint32_t chunk);

/// What to take a file for if that is unknown: a reader should try it, and a writer not remove it.
enum class InDoubt { chunk, lookalike };

/// Of files that are named like chunks, those that only look it, as NAME.261225 may for a date.
/// Only files far past the chunk before them are read.
std::set<std::uint32_t> find_lookalikes(const std::map<std::uint32_t, Object>& files,
                                        InDoubt in_doubt);

}  // namespace arc::detail
