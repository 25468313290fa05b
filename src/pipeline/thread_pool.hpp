#pragma once

#include <functional>

namespace arc::detail {

/// Runs `task` here, and at the same time on as many as `threads - 1` other threads: on fewer if
/// they cannot be had, or come too late. Returns once all have left it. `task` must not throw.
void run_on_threads(unsigned threads, const std::function<void()>& task);

}  // namespace arc::detail
