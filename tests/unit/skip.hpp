#pragma once

#include <cstdlib>
#include <string>

#include "catch.hpp"

namespace arc::test {

/// Says that a test cannot run for want of `need`. Under ARC_REQUIRE_ALL_TESTS=1 that is a failure,
/// unless `need` is among the words of ARC_MAY_LACK.
inline void skip_for_lack_of(const std::string& need, const std::string& why) {
  const auto variable = [](const char* name) -> std::string {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  const bool may_lack =
      (" " + variable("ARC_MAY_LACK") + " ").find(" " + need + " ") != std::string::npos;
  if (variable("ARC_REQUIRE_ALL_TESTS") == "1" && !may_lack) FAIL("needs " << need << ": " << why);
  WARN("skipped: " << why);
}

}  // namespace arc::test
