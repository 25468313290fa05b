#pragma once

#include <string>

#include "translation.hpp"

namespace flash {

/// Serves three files in `folder` until that is unmounted, and returns an exit status:
///   drive    for a loop device, which turns a discard into a hole
///   chips    the raw pages, to be searched
///   control  takes "idle", to finish the background scrubbing, or "scan", to scan all sectors
int serve(Translation& drive, std::string folder);

/// Prints what scrubbing costs, as a table.
void print_costs();

}  // namespace flash
