#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace arc::detail {

inline constexpr std::string_view rclone_variable_prefix = "RCLONE_";

/// The names of the environment's variables that start with `prefix`.
std::vector<std::string> variable_names(std::string_view prefix);

/// Any flag of rclone can be set in the environment, where many would hide objects, cut the data,
/// print among it or skip steps, and each release adds more. So this gives, as "NAME=", every
/// RCLONE_ variable but those that are known to say only where to connect, and how.
std::vector<std::string> withheld_rclone_variables();

/// Whether the user has told rclone to keep what it replaces, or to replace nothing.
bool rclone_guards_old_objects();

}  // namespace arc::detail
