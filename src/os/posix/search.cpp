#include "os/search.hpp"

#include <cstring>

namespace arc::os {

std::optional<std::size_t> find_bytes(Bytes haystack, Bytes needle) {
  if (haystack.size() < needle.size()) return std::nullopt;
  const void* found = ::memmem(haystack.data(), haystack.size(), needle.data(), needle.size());
  if (found == nullptr) return std::nullopt;
  return static_cast<const std::uint8_t*>(found) - haystack.data();
}

}  // namespace arc::os
