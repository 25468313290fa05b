#pragma once

namespace arc::cli {

/// Holds back the signals that ask arc to stop, from `arm` until it is destroyed, so that a fill
/// can remove its named files. A second signal of the same kind stops arc at once. One at a time.
class GentleStop {
 public:
  GentleStop() = default;
  GentleStop(const GentleStop&) = delete;
  GentleStop& operator=(const GentleStop&) = delete;
  ~GentleStop();

  void arm();
  static bool was_asked();
  static void throw_if_asked();

 private:
  bool armed_ = false;
};

}  // namespace arc::cli
