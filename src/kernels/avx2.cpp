#include "kernels/sha256_constants.hpp"
#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

namespace eight_lanes {

#define ARC_LANES_TARGET ARC_AVX2
using LaneWords = std::uint32_t __attribute__((vector_size(32)));

/// Four big-endian words of each.
ARC_LANES_TARGET ARC_INLINE LaneWords load_every_fourth_lane(const std::uint8_t* const* data,
                                                             std::size_t at) {
  const Vector256 row = _mm256_set_m128i(load_128(data[4] + at), load_128(data[0] + at));
  return reinterpret_cast<LaneWords>(_mm256_shuffle_epi8(row, twice(big_endian_words())));
}

/// Within each four words.
ARC_LANES_TARGET ARC_INLINE std::array<LaneWords, 2> interleaved(LaneWords x, LaneWords y) {
  return {__builtin_shufflevector(x, y, 0, 8, 1, 9, 4, 12, 5, 13),
          __builtin_shufflevector(x, y, 2, 10, 3, 11, 6, 14, 7, 15)};
}

#include "kernels/sha256_lanes_loop.hpp"
#undef ARC_LANES_TARGET

}  // namespace eight_lanes

namespace sixteen_lanes {

#define ARC_LANES_TARGET ARC_AVX512
using LaneWords = std::uint32_t __attribute__((vector_size(64)));

ARC_LANES_TARGET ARC_INLINE LaneWords load_every_fourth_lane(const std::uint8_t* const* data,
                                                             std::size_t at) {
  // Without a mask, GCC 12 warns of an undefined value in its own header.
  Vector512 row = _mm512_maskz_broadcast_i32x4(0xffff, load_128(data[0] + at));
  row = _mm512_inserti32x4(row, load_128(data[4] + at), 1);
  row = _mm512_inserti32x4(row, load_128(data[8] + at), 2);
  row = _mm512_inserti32x4(row, load_128(data[12] + at), 3);
  return reinterpret_cast<LaneWords>(
      _mm512_shuffle_epi8(row, _mm512_maskz_broadcast_i32x4(0xffff, big_endian_words())));
}

ARC_LANES_TARGET ARC_INLINE std::array<LaneWords, 2> interleaved(LaneWords x, LaneWords y) {
  return {
      __builtin_shufflevector(x, y, 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29),
      __builtin_shufflevector(x, y, 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31)};
}

#include "kernels/sha256_lanes_loop.hpp"
#undef ARC_LANES_TARGET

}  // namespace sixteen_lanes

}  // namespace

ARC_AVX2 void sha256_avx2(std::span<Sha256Lane> lanes, std::size_t blocks) {
  eight_lanes::compress_lanes(lanes, blocks);
}

ARC_AVX512 void sha256_avx512(std::span<Sha256Lane> lanes, std::size_t blocks) {
  if (lanes.size() <= 8) return eight_lanes::compress_lanes(lanes, blocks);
  sixteen_lanes::compress_lanes(lanes, blocks);
}

}  // namespace arc::detail

#endif
