#include "os/calendar.hpp"

#include <utility>

namespace arc::os {

std::optional<std::tm> local_time(std::int64_t seconds) {
  const auto time = static_cast<std::time_t>(seconds);
  std::tm parts{};
  if (!std::in_range<std::time_t>(seconds) || ::localtime_r(&time, &parts) == nullptr) return {};
  return parts;
}

}  // namespace arc::os
