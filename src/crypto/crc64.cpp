#include "crypto/crc64.hpp"

#include <isa-l/crc64.h>

namespace arc::detail {

std::uint64_t crc64(Bytes bytes, std::uint64_t before) {
  if (bytes.empty()) return before;
  return crc64_ecma_refl(before, bytes.data(), bytes.size());
}

void settle_vector_registers() {}

}  // namespace arc::detail
