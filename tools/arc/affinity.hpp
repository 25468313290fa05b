#pragma once

namespace arc::cli {

/// Gives this thread back the processors that arc was started with. Under OMP_PROC_BIND or
/// OMP_PLACES, OpenMP's runtime takes them away as it is loaded.
void undo_openmp_pin();

}  // namespace arc::cli
