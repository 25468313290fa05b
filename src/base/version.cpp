#include "arc/context.hpp"

const char* arc::version() noexcept {
  return ARC_VERSION;
}
