#include <isa-l/crc64.h>

#include "kernels/crc64_fold.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

constexpr std::size_t fold_registers = 4;
constexpr std::size_t fold_size = fold_registers * sizeof(Vector256);

}  // namespace

// Folds the message onto itself until 128 bytes with the same remainder are left. ISA-L finishes.
ARC_VPCLMULQDQ std::uint64_t crc64_vpclmulqdq(Bytes bytes, std::uint64_t before) {
  if (bytes.size() < 2 * fold_size) return crc64_ecma_refl(before, bytes.data(), bytes.size());
  const Vector256 factors = crc64_factors<fold_size>();

  std::array<Vector256, fold_registers> sums{};
  ARC_UNROLL
  for (std::size_t i = 0; i < fold_registers; ++i) sums[i] = load_256(&bytes[i * sizeof factors]);
  sums[0] ^= _mm256_set_epi64x(0, 0, 0, static_cast<long long>(~before));
  for (bytes = bytes.subspan(fold_size); bytes.size() >= fold_size;
       bytes = bytes.subspan(fold_size)) {
    ARC_UNROLL
    for (std::size_t i = 0; i < fold_registers; ++i) {
      sums[i] = load_256(&bytes[i * sizeof factors]) ^ crc64_carried(sums[i], factors);
    }
  }

  ByteArray<2 * fold_size> rest{};
  ARC_UNROLL
  for (std::size_t i = 0; i < fold_registers; ++i) store_256(sums[i], &rest[i * sizeof factors]);
  _mm256_zeroupper();
  copy_bytes(bytes, &rest[fold_size]);
  return crc64_ecma_refl(~std::uint64_t{0}, rest.data(), fold_size + bytes.size());
}

}  // namespace arc::detail

#endif
