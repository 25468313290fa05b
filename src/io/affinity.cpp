#include "io/affinity.hpp"

#include <vector>

#if defined(__linux__) && !defined(ARC_POSIX_ONLY) && defined(_OPENMP)

#include <omp.h>
#include <sched.h>

namespace arc::detail {

Affinity Affinity::of_this_thread() noexcept {
  Affinity own;
  ::sched_getaffinity(0, sizeof own.mask_, reinterpret_cast<cpu_set_t*>(own.mask_.data()));
  return own;
}

void Affinity::give_to_this_thread() const noexcept {
  ::sched_setaffinity(0, sizeof mask_, reinterpret_cast<const cpu_set_t*>(mask_.data()));
}

std::optional<Affinity> Affinity::without_openmp_pin() {
#ifdef KMP_VERSION_MAJOR
  // LLVM's runtime pins only the threads that call it, so asking would do the harm.
  return std::nullopt;
#else
  const int places = omp_get_num_places();
  if (places == 0) return std::nullopt;
  const Affinity own = of_this_thread();
  Affinity everywhere;
  bool is_pinned = false;
  for (int place = 0; place < places; ++place) {
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    Affinity here;
    for (Affinity* set : {&here, &everywhere}) {
      for (const int processor : processors) {
        CPU_SET_S(processor, sizeof mask_, reinterpret_cast<cpu_set_t*>(set->mask_.data()));
      }
    }
    is_pinned |= here.mask_ == own.mask_;
  }
  if (!is_pinned) return std::nullopt;
  return everywhere;
#endif
}

}  // namespace arc::detail

#else

namespace arc::detail {

Affinity Affinity::of_this_thread() noexcept {
  return {};
}

void Affinity::give_to_this_thread() const noexcept {
  static_cast<void>(mask_);
}

std::optional<Affinity> Affinity::without_openmp_pin() {
  return std::nullopt;
}

}  // namespace arc::detail

#endif

namespace arc::detail {

Unpinned::Unpinned() {
  if (const auto wider = Affinity::without_openmp_pin()) {
    pin_ = Affinity::of_this_thread();
    wider->give_to_this_thread();
  }
}

Unpinned::~Unpinned() {
  if (pin_) pin_->give_to_this_thread();
}

}  // namespace arc::detail
