#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace arc::detail {

/// The names of this process's environment variables that start with `prefix`.
std::vector<std::string> variable_names(std::string_view prefix);

}  // namespace arc::detail
