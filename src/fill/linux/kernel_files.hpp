#pragma once

#include <fstream>
#include <string>

namespace arc::detail {

/// The first line of a small file in /sys or /proc, trimmed, or nothing.
inline std::string read_attribute(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file >> std::ws, line);
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace arc::detail
