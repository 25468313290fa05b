#include "crypto/random.hpp"

#include <sodium.h>

#include "crypto/libraries.hpp"

namespace arc::detail {

void fill_random(MutableBytes out) {
  start_sodium();
  if (!out.empty()) randombytes_buf(out.data(), out.size());
}

}  // namespace arc::detail
