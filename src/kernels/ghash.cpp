#include "kernels/ghash_256.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

namespace in_512_bits {

#define ARC_GHASH_TARGET ARC_VPCLMULQDQ_AVX512
using Vector = Vector512;

ARC_GHASH_TARGET ARC_INLINE Vector load_vector(const void* from) {
  return _mm512_loadu_si512(from);
}

ARC_GHASH_TARGET ARC_INLINE Vector in_each_lane(Vector128 x) {
  // Without a mask, GCC 12 warns of an undefined value in its own header.
  return _mm512_maskz_broadcast_i32x4(0xffff, x);
}

ARC_GHASH_TARGET ARC_INLINE Vector shuffled(Vector x, Vector order) {
  return _mm512_shuffle_epi8(x, order);
}

template <int Halves>
ARC_GHASH_TARGET ARC_INLINE Vector carryless(Vector x, Vector y) {
  return _mm512_clmulepi64_epi128(x, y, Halves);
}

#include "kernels/ghash_loop.hpp"
#undef ARC_GHASH_TARGET

}  // namespace in_512_bits

}  // namespace

ARC_VPCLMULQDQ void ghash_vpclmulqdq(const AesBlock& key, Bytes blocks, Bytes ending,
                                     AesBlock& hash) {
  in_256_bits::run_ghash(key, blocks, ending, hash);
  _mm256_zeroall();
}

ARC_VPCLMULQDQ_AVX512 void ghash_vpclmulqdq_avx512(const AesBlock& key, Bytes blocks, Bytes ending,
                                                   AesBlock& hash) {
  in_512_bits::run_ghash(key, blocks, ending, hash);
  _mm256_zeroall();
}

}  // namespace arc::detail

#endif
