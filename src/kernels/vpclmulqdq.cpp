#include <isa-l/crc64.h>

#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

constexpr std::size_t fold_registers = 4;
constexpr std::size_t fold_size = fold_registers * sizeof(Vector256);

/// x to the `power`, modulo the polynomial of CRC-64/XZ, with the bits reflected.
constexpr long long crc64_power_of_x(std::size_t power) {
  std::uint64_t value = std::uint64_t{1} << 63;
  while (power-- > 0) value = value >> 1 ^ (value & 1) * 0xc96c5795d7870f42;
  return static_cast<long long>(value);
}

}  // namespace

// Folds the message onto itself until 128 bytes with the same remainder are left. ISA-L finishes.
ARC_VPCLMULQDQ std::uint64_t crc64_vpclmulqdq(Bytes bytes, std::uint64_t before) {
  if (bytes.size() < 2 * fold_size) return crc64_ecma_refl(before, bytes.data(), bytes.size());
  // A product of reflected values comes out multiplied by x, hence one less in each power.
  constexpr long long for_first_half = crc64_power_of_x(8 * fold_size + 64 - 1);
  constexpr long long for_second_half = crc64_power_of_x(8 * fold_size - 1);
  const Vector256 factors = twice(_mm_set_epi64x(for_second_half, for_first_half));

  std::array<Vector256, fold_registers> sums{};
  ARC_UNROLL
  for (std::size_t i = 0; i < fold_registers; ++i) sums[i] = load_256(&bytes[i * sizeof factors]);
  sums[0] ^= _mm256_set_epi64x(0, 0, 0, static_cast<long long>(~before));
  for (bytes = bytes.subspan(fold_size); bytes.size() >= fold_size;
       bytes = bytes.subspan(fold_size)) {
    ARC_UNROLL
    for (std::size_t i = 0; i < fold_registers; ++i) {
      sums[i] = load_256(&bytes[i * sizeof factors]) ^
                _mm256_clmulepi64_epi128(sums[i], factors, 0x00) ^
                _mm256_clmulepi64_epi128(sums[i], factors, 0x11);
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
