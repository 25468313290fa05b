#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "arc/io.hpp"

namespace arc::detail {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = std::uint64_t{1024} * MiB;

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t unit) {
  return value / unit + (value % unit != 0 ? 1 : 0);
}

/// The smaller of an offset-sized and a memory-sized count, which differ on 32-bit machines.
constexpr std::size_t at_most(std::uint64_t count, std::size_t limit) {
  return static_cast<std::size_t>(std::min<std::uint64_t>(count, limit));
}

/// One past the last byte, or `Range::to_end`.
constexpr std::uint64_t end_of(Range range) {
  return range.length > Range::to_end - range.offset ? Range::to_end : range.offset + range.length;
}

constexpr Range range_between(std::uint64_t begin, std::uint64_t end) {
  return {begin, end == Range::to_end ? Range::to_end : end - begin};
}

/// "512 bytes", "256 KiB" or "1.5 GiB".
std::string readable_size(std::uint64_t bytes);

}  // namespace arc::detail
