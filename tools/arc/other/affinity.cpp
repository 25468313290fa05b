#include "affinity.hpp"

void arc::cli::undo_openmp_pin() {}
