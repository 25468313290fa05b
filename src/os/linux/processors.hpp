#pragma once

#include <optional>
#include <string>

namespace arc::os {

/// The tightest CPU quota of this process's control groups and their ancestors, in whole
/// processors, rounded up. `root` is the folder that holds proc/ and sys/, with its last slash.
std::optional<unsigned> processor_quota(const std::string& root);

}  // namespace arc::os
