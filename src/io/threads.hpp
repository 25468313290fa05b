#pragma once

#include <cstddef>

namespace arc::detail {

/// How many of `wanted` more threads the limits on processes and memory allow, found by trying. A
/// `stack_size` of 0 is the default.
unsigned room_for_threads(unsigned wanted, std::size_t stack_size);

/// Differs in a forked child, which has none of its parent's threads.
long process_number() noexcept;

}  // namespace arc::detail
