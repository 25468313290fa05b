// For a system that has only POSIX, where a thread cannot choose its processors.
#include "os/processors.hpp"

#include <algorithm>
#include <thread>

namespace arc::os {

unsigned usable_processors() {
  return std::max(1U, std::thread::hardware_concurrency());
}

void on_each_processor(const std::function<void()>& action) {
  action();
}

Affinity Affinity::of_this_thread() noexcept {
  return {};
}

std::optional<Affinity> Affinity::without_openmp_pin() {
  return std::nullopt;
}

void Affinity::give_to_this_thread() const noexcept {}

}  // namespace arc::os
