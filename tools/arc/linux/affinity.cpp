#include "affinity.hpp"

#include <sched.h>

#include <array>

namespace arc::cli {
namespace {

std::array<cpu_set_t, 8>& first_affinity() {
  static constinit std::array<cpu_set_t, 8> sets{};  // Linux allows 8,192 processors
  return sets;
}

void remember_affinity(int /*count*/, char** /*arguments*/, char** /*environment*/) {
  sched_getaffinity(0, sizeof first_affinity(), first_affinity().data());
}

// This section runs before any library's constructor.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto before_openmp = &remember_affinity;

}  // namespace

void undo_openmp_pin() {
  sched_setaffinity(0, sizeof first_affinity(), first_affinity().data());
}

}  // namespace arc::cli
