#pragma once

#include <string>

namespace arc::os {

/// As the shell matches, except that a wildcard also takes "/" and a leading ".".
bool matches_wildcards(const std::string& pattern, const std::string& path);

}  // namespace arc::os
