#pragma once

#include <optional>

#include "arc/io.hpp"

namespace arc::os {

/// Where `needle` first starts. It takes linear time on hostile input too.
std::optional<std::size_t> find_bytes(Bytes haystack, Bytes needle);

}  // namespace arc::os
