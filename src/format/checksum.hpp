#pragma once

#include "arc/io.hpp"

// The keyless checks on whole stored frames and headers, and what can be mended from them alone.
namespace arc::detail {

inline constexpr std::size_t checksum_line_size = 27;

void set_frame_crc(MutableBytes frame);
bool frame_crc_matches(Bytes frame);
void set_header_checksum(MutableBytes header);
bool header_checksum_matches(Bytes header);

/// These take what failed its check. They correct one flipped bit, or change nothing.
bool mend_frame_bit(MutableBytes frame);
bool mend_header_bit(MutableBytes header);

/// Mends a frame from another copy that is damaged in other places, or changes nothing. `offset`
/// is where it is stored, since damage tends to start and end with a sector.
bool mend_frame_from_twin(MutableBytes frame, Bytes twin, std::uint64_t offset);

/// How many bits differ. The two have one size.
std::size_t bit_distance(Bytes first, Bytes second);

}  // namespace arc::detail
