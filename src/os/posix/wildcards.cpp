#include "os/wildcards.hpp"

#include <fnmatch.h>

namespace arc::os {

bool matches_wildcards(const std::string& pattern, const std::string& path) {
  return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

}  // namespace arc::os
