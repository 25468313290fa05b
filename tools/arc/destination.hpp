#pragma once

#include "arc/writer.hpp"
#include "arguments.hpp"
#include "paths.hpp"

namespace arc::cli {

/// Where the flags send an archive. Throws, before any prompt or work, if it cannot go there.
Destination checked_destination(const Arguments& arguments, const Names& inputs);

}  // namespace arc::cli
