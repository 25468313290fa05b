#pragma once

#include <compare>

#include "format/prefix.hpp"

// Where things lie in a stored chunk, and in what order. Offsets count from the chunk's start.
namespace arc::detail {

/// A frame's place in the archive's order. Without parity, `rank` is the frame number.
struct Place {
  std::uint64_t chunk = 0;
  std::uint64_t rank = 0;

  auto operator<=>(const Place&) const = default;
};

Place place_of(const Prefix& prefix, const Parameters& p);
Place data_place(std::uint64_t chunk, std::uint32_t frame, const Parameters& p);
/// The place that comes directly after this frame.
Place place_after(const Prefix& prefix, const Parameters& p);
/// Whether one archive could hold both frames, in this order.
bool may_follow(const Prefix& earlier, const Prefix& later, const Parameters& p);

/// The first data frame of the group that holds `frame`. Without parity each frame is a group.
std::uint32_t group_start(std::uint32_t frame, const Parameters& p);

std::size_t stored_size(const Prefix& prefix, const Parameters& p);
std::uint64_t data_offset(std::uint32_t frame, const Parameters& p);
std::uint64_t stored_offset(const Prefix& prefix, const Parameters& p);

/// With parity: the header copy after the first group, given any frame that ends or follows it.
std::uint64_t middle_header_offset(const Prefix& known, const Parameters& p);
/// `last` is any frame that ends the chunk.
std::uint64_t stored_chunk_size(const Prefix& last, const Parameters& p);
std::vector<std::uint64_t> header_offsets(const Prefix& last, const Parameters& p);

/// Without compression: the number and length of the frame that ends a full chunk.
Prefix last_of_full_chunk(const Parameters& p);
/// Whether the chunk of `earlier` must end with that frame, since `later` is of a chunk after it.
bool is_full_before(const Prefix& earlier, const Prefix& later, const Parameters& p);

/// The body's size up to the end of this frame.
std::uint64_t body_end(const Prefix& prefix, const Parameters& p);

}  // namespace arc::detail
