#pragma once

#include <array>
#include <optional>

// OMP_PROC_BIND and OMP_PLACES are set for other programs, but OpenMP's runtime obeys them as soon
// as it is loaded, and pins the first thread. What that thread starts would inherit the pin.
namespace arc::detail {

/// The processors that a thread may run on.
class Affinity {
 public:
  static Affinity of_this_thread() noexcept;
  /// What this thread would have, if OpenMP has pinned it.
  static std::optional<Affinity> without_openmp_pin();
  void give_to_this_thread() const noexcept;

 private:
  std::array<unsigned long, 1024 / sizeof(unsigned long)> mask_{};  ///< Linux allows 8,192
};

/// While it lives, OpenMP's pin is off this thread.
class Unpinned {
 public:
  Unpinned();
  Unpinned(const Unpinned&) = delete;
  Unpinned& operator=(const Unpinned&) = delete;
  ~Unpinned();

 private:
  std::optional<Affinity> pin_;
};

}  // namespace arc::detail
