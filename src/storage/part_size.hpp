#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace arc::detail {

/// A store takes only so many parts for one object, and rclone cannot know how long a stream will
/// be. This gives the variables, as "NAME=VALUE", that make its parts large enough for about
/// `expected_size` bytes at rclone's `path`. They never make a part smaller than the user has.
std::vector<std::string> part_size_variables(const std::string& path, std::uint64_t expected_size);

/// Whether an upload may have failed at `size` for want of larger parts.
bool may_run_out_of_parts(std::uint64_t size);

}  // namespace arc::detail
