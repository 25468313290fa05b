#pragma once

#include <string>
#include <string_view>

namespace arc::cli {

/// The library's messages name its own options and functions, such as `OpenOptions::header`. This
/// puts what a user of the command types in their place.
std::string with_flag_names(std::string_view message);

}  // namespace arc::cli
