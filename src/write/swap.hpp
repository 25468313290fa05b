#pragma once

#include <cstdint>
#include <string>

// Putting a successor in the place of an archive. At every step a reader of the archive's name
// finds one of the two, whole: see `Succession`.
namespace arc::detail {

/// The successor must be whole, and have this many chunks.
void swap_in_successor(const std::string& name, std::uint64_t chunks);
/// Does what is left of a swap that was decided. It can be interrupted and run again.
void finish_swap(const std::string& name);

}  // namespace arc::detail
