#pragma once

#include <functional>

#include "fill/run.hpp"

namespace arc::detail {

/// The threads that make noise.
unsigned noise_threads(const FillRun& run);

/// Makes `range` of one of the run's streams on all threads, and hands it to `take` in order, in
/// page-aligned pieces of at most `piece` bytes, until `take` returns false.
void pour_noise(FillRun& run, std::uint64_t stream, Range range, std::size_t piece,
                const std::function<bool(Bytes)>& take);

}  // namespace arc::detail
