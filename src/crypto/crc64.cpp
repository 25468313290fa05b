#include "crypto/crc64.hpp"

#include <isa-l/crc64.h>

#include "kernels/dispatch.hpp"

namespace arc::detail {

std::uint64_t crc64(Bytes bytes, std::uint64_t before) {
  if (bytes.empty()) return before;
  const auto kernel = kernels().crc64;
  const std::uint64_t crc = kernel != nullptr ? kernel(bytes, before)
                                              : crc64_ecma_refl(before, bytes.data(), bytes.size());
  settle_vector_registers();
  return crc;
}

void settle_vector_registers() {
  clear_upper_vector_halves();
}

}  // namespace arc::detail
