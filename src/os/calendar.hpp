#pragma once

#include <cstdint>
#include <ctime>
#include <optional>

namespace arc::os {

/// Seconds since 1970, in this machine's time zone. Nothing if the system cannot count so far.
std::optional<std::tm> local_time(std::int64_t seconds);

}  // namespace arc::os
