#pragma once

#include "kernels/x86.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace arc::detail {

// __m128i and its kin without the aliasing attribute, which a template argument cannot keep.
using Vector128 = long long __attribute__((vector_size(16)));
using Vector256 = long long __attribute__((vector_size(32)));
using Vector512 = long long __attribute__((vector_size(64)));

ARC_INLINE Vector128 load_128(const void* from) {
  return _mm_loadu_si128(static_cast<const __m128i*>(from));
}

ARC_INLINE void store_128(Vector128 value, void* to) {
  _mm_storeu_si128(static_cast<__m128i*>(to), value);
}

ARC_AVX2 ARC_INLINE Vector256 load_256(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

ARC_AVX2 ARC_INLINE void store_256(Vector256 value, void* to) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}

ARC_AVX2 ARC_INLINE Vector256 twice(Vector128 half) {
  return _mm256_broadcastsi128_si256(half);
}

/// The shuffle that reads four big-endian words.
ARC_INLINE Vector128 big_endian_words() {
  return _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
}

}  // namespace arc::detail

#endif
