#pragma once

#include <string_view>

#include "arc/io.hpp"

namespace arc::fuzz {

/// Runs one input through the target of this name, and aborts if a check fails. The same input
/// always makes the same keys, nonces and archives.
void run_target(std::string_view name, Bytes input);

}  // namespace arc::fuzz
