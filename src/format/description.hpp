#pragma once

#include <string>

#include "format/parameters.hpp"

namespace arc::detail {

/// The header's prose: all that a stranger with a key needs to decrypt this archive. It covers
/// every kind of slot, since it never changes and slots do.
std::string describe_format(const Parameters& parameters);

}  // namespace arc::detail
