#pragma once

#include "arc/fill.hpp"
#include "arguments.hpp"

namespace arc::cli {

/// `arc fill --sanitize`. Once the drive may have been changed, it prints a report however it ends.
void run_sanitize(const Arguments& arguments, FillOptions options);

}  // namespace arc::cli
