#pragma once

#include <span>
#include <vector>

#include "fill/noise_file.hpp"

// A file takes one writer at a time, which is the limit where the filesystem is in memory.
namespace arc::detail {

/// How many files `pour_side_by_side` needs, or 0 if there is one thread.
std::size_t files_side_by_side(const FillRun& run);
/// Appends to all the files at once, until the first refusal or until little room is left.
void pour_side_by_side(FillRun& run, Space& space, std::span<NoiseFile> files);
/// Closes the files on all threads, since the one that closes a file frees its memory.
void close_side_by_side(const FillRun& run, std::vector<NoiseFile> files);

}  // namespace arc::detail
