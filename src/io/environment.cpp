#include "io/environment.hpp"

#include <unistd.h>

namespace arc::detail {

std::vector<std::string> variable_names(std::string_view prefix) {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with(prefix)) names.emplace_back(variable.substr(0, variable.find('=')));
  }
  return names;
}

}  // namespace arc::detail
