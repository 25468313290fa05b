#pragma once

#include <string>

#include "fill/space.hpp"

namespace arc::detail {

void fill_free_space(FillRun& run, const std::string& directory);
void fill_kept_file(FillRun& run, const std::string& path);
void fill_device(FillRun& run, const std::string& path);

/// Reports what no fill of this filesystem can reach, and why `left` was still free when it was
/// at its fullest.
void add_filesystem_caveats(FillRun& run, const Space& space, const SpaceCounts& left);
/// The same for a device, or for the one under a filesystem.
void add_device_caveats(FillRun& run, const DeviceFacts& device);

}  // namespace arc::detail
