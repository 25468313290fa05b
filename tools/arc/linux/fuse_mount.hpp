#pragma once

#include <functional>
#include <string>
#include <utility>

#include "tar/tree.hpp"

namespace arc::cli {

/// Mounts `tree` for this user alone, calls `on_ready`, and answers the kernel until the folder is
/// unmounted or a signal asks to stop. Then it ends the process, with status 0. The causes of
/// failed reads go to `log` as warnings.
[[noreturn]] void serve_mount(tar::Tree& tree, const std::string& folder, tar::FailureLog& log,
                              const std::function<void()>& on_ready);

std::pair<std::uint32_t, std::uint32_t> own_user_and_group();

}  // namespace arc::cli
