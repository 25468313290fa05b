#include "fill/device_facts.hpp"

namespace arc::detail {

std::string device_directory(const os::Status& /*status*/) {
  return {};
}

DeviceFacts examine_device(const std::string& /*directory*/) {
  return {};
}

std::optional<std::string> find_device_user(const std::string& /*directory*/) {
  return std::nullopt;
}

}  // namespace arc::detail
