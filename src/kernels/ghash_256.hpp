#pragma once

#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {

/// x^127 + x^126 + x^121 + 1, the part of POLYVAL's polynomial that fits a vector.
ARC_INLINE Vector128 polyval_polynomial() {
  return _mm_set_epi64x(static_cast<long long>(0xc200000000000000), 1);
}

/// GHASH's key with its bytes reversed, times x.
ARC_AVX2 ARC_INLINE Vector128 polyval_key(const AesBlock& key) {
  const Vector128 value = _mm_shuffle_epi8(load_128(key.data()),
                                           _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f));
  const Vector128 carry = _mm_slli_si128(_mm_srli_epi64(value, 63), 8);
  const Vector128 overflow = _mm_srai_epi32(_mm_shuffle_epi32(value, 0xff), 31);
  return (_mm_slli_epi64(value, 1) | carry) ^ (overflow & polyval_polynomial());
}

namespace in_256_bits {

#define ARC_GHASH_TARGET ARC_VPCLMULQDQ
using Vector = Vector256;

ARC_GHASH_TARGET ARC_INLINE Vector load_vector(const void* from) {
  return load_256(from);
}

ARC_GHASH_TARGET ARC_INLINE Vector in_each_lane(Vector128 x) {
  return twice(x);
}

ARC_GHASH_TARGET ARC_INLINE Vector shuffled(Vector x, Vector order) {
  return _mm256_shuffle_epi8(x, order);
}

template <int Halves>
ARC_GHASH_TARGET ARC_INLINE Vector carryless(Vector x, Vector y) {
  return _mm256_clmulepi64_epi128(x, y, Halves);
}

#include "kernels/ghash_loop.hpp"
#undef ARC_GHASH_TARGET

}  // namespace in_256_bits

}  // namespace arc::detail

#endif
