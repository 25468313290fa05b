#pragma once

#include <cstring>
#include <optional>

#include "arc/io.hpp"

namespace arc::detail {

/// Where `needle` first starts. `memmem` takes linear time on hostile input too.
inline std::optional<std::size_t> find_bytes(Bytes haystack, Bytes needle) {
  if (haystack.size() < needle.size()) return std::nullopt;
  const void* found = ::memmem(haystack.data(), haystack.size(), needle.data(), needle.size());
  if (found == nullptr) return std::nullopt;
  return static_cast<const std::uint8_t*>(found) - haystack.data();
}

}  // namespace arc::detail
