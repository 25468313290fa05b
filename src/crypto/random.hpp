#pragma once

#include "arc/io.hpp"

namespace arc::detail {

/// From the operating system. Nothing can replace or seed it.
void fill_random(MutableBytes out);

}  // namespace arc::detail
