#pragma once

#include "kernels/vectors.hpp"

#ifdef __x86_64__

// CRC-64/XZ by folding a message onto itself. All values have their bits reflected.
namespace arc::detail {

inline constexpr std::uint64_t crc64_polynomial = 0xc96c5795d7870f42;

/// x to the `power`, modulo the polynomial.
constexpr long long crc64_power_of_x(std::size_t power) {
  std::uint64_t value = std::uint64_t{1} << 63;
  while (power-- > 0) value = value >> 1 ^ (value & 1) * crc64_polynomial;
  return static_cast<long long>(value);
}

/// What carries a vector forward over `Distance` bytes.
template <std::size_t Distance>
ARC_AVX2 ARC_INLINE Vector256 crc64_factors() {
  // A product of reflected values comes out multiplied by x, hence one less in each power.
  constexpr long long for_first_half = crc64_power_of_x(8 * Distance + 64 - 1);
  constexpr long long for_second_half = crc64_power_of_x(8 * Distance - 1);
  return twice(_mm_set_epi64x(for_second_half, for_first_half));
}

ARC_VPCLMULQDQ ARC_INLINE Vector256 crc64_carried(Vector256 sum, Vector256 factors) {
  return _mm256_clmulepi64_epi128(sum, factors, 0x00) ^
         _mm256_clmulepi64_epi128(sum, factors, 0x11);
}

}  // namespace arc::detail

#endif
