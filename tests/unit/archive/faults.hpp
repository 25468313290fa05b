#pragma once

#include <functional>

#include "scratch_archive.hpp"

namespace arc::test {

/// Runs `action` as if the machine died in its write number `count`, after `percent` of that write.
/// Returns false if the action ended before it.
bool stop_at_write(int count, unsigned percent, const std::function<void()>& action);

}  // namespace arc::test
