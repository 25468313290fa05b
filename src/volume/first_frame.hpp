#pragma once

#include "format/prefix.hpp"
#include "volume/volumes.hpp"

// Finding a frame when nothing is known of its archive, not even the id.
namespace arc::detail {

/// A frame whose CRC holds.
struct FoundFrame {
  Location at;
  ArchiveId id{};
  ByteArray<prefix_size> prefix{};
};

/// The first that starts within `range`: of any archive, or of `only`. It takes linear time.
std::optional<FoundFrame> first_frame_in(const Volumes& volumes, std::size_t part, Range range,
                                         const std::optional<ArchiveId>& only = {});

/// The first within so many bytes of the start, counted through the files in their order.
std::optional<FoundFrame> first_frame_within(const Volumes& volumes, std::uint64_t distance);

}  // namespace arc::detail
