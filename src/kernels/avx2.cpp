#include "kernels/sha256_constants.hpp"
#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

/// One 32-bit word from each of eight messages. With it, the code below is FIPS 180-4 as written.
using LaneWords = std::uint32_t __attribute__((vector_size(32)));
using EightLaneWords = std::array<LaneWords, 8>;
using LanePointers = std::array<const std::uint8_t*, most_sha256_lanes>;

ARC_AVX2 ARC_INLINE LaneWords rotate_lanes(LaneWords x, int bits) {
  return x >> bits | x << (32 - bits);
}

/// Reads four words at `at` of every lane, and turns them from rows into columns.
ARC_AVX2 ARC_INLINE void load_four_words(const LanePointers& data, std::size_t at, LaneWords* out) {
  std::array<Vector256, 4> rows{};
  ARC_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    const Vector256 row = _mm256_set_m128i(load_128(data[i + 4] + at), load_128(data[i] + at));
    rows[i] = _mm256_shuffle_epi8(row, twice(big_endian_words()));
  }
  const Vector256 low_01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
  const Vector256 low_23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
  const Vector256 high_01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
  const Vector256 high_23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
  store_256(_mm256_unpacklo_epi64(low_01, low_23), out);
  store_256(_mm256_unpackhi_epi64(low_01, low_23), out + 1);
  store_256(_mm256_unpacklo_epi64(high_01, high_23), out + 2);
  store_256(_mm256_unpackhi_epi64(high_01, high_23), out + 3);
}

/// Replaces the oldest of the schedule's last 16 words, which is at `i`, with the next.
ARC_AVX2 ARC_INLINE void extend_schedule(std::array<LaneWords, 16>& words, std::size_t i) {
  const LaneWords x = words[(i + 1) % 16];
  const LaneWords y = words[(i + 14) % 16];
  words[i] += (rotate_lanes(x, 7) ^ rotate_lanes(x, 18) ^ x >> 3) + words[(i + 9) % 16] +
              (rotate_lanes(y, 17) ^ rotate_lanes(y, 19) ^ y >> 10);
}

ARC_AVX2 ARC_INLINE void run_lane_round(EightLaneWords& state, LaneWords word_and_constant) {
  const auto [a, b, c, d, e, f, g, h] = state;
  const LaneWords choice = ((f ^ g) & e) ^ g;
  const LaneWords majority = ((a ^ b) & (b ^ c)) ^ b;
  const LaneWords first = h + word_and_constant + choice +
                          (rotate_lanes(e, 6) ^ rotate_lanes(e, 11) ^ rotate_lanes(e, 25));
  const LaneWords second =
      majority + (rotate_lanes(a, 2) ^ rotate_lanes(a, 13) ^ rotate_lanes(a, 22));
  state = {first + second, a, b, c, d + first, e, f, g};
}

ARC_AVX2 ARC_INLINE void compress_lane_block(EightLaneWords& state, const LanePointers& data,
                                             std::size_t at, std::array<LaneWords, 16>& words) {
  for (std::size_t i = 0; i < 16; i += 4) load_four_words(data, at + 4 * i, &words[i]);
  EightLaneWords working = state;
  for (std::size_t round = 0; round < 64; round += 16) {
    ARC_UNROLL
    for (std::size_t i = 0; i < 16; ++i) {
      run_lane_round(working, words[i] + sha256_round_constants[round + i]);
      if (round < 48) extend_schedule(words, i);
    }
  }
  ARC_UNROLL
  for (std::size_t i = 0; i < 8; ++i) state[i] += working[i];
}

ARC_AVX2 ARC_INLINE void compress_eight_lanes(std::span<Sha256Lane> lanes, std::size_t blocks) {
  LanePointers data{};
  EightLaneWords state{};
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Sha256Lane& lane = lanes[i < lanes.size() ? i : 0];
    data[i] = lane.data;
    for (std::size_t word = 0; word < state.size(); ++word) state[word][i] = lane.state[word];
  }
  std::array<LaneWords, 16> words{};
  for (std::size_t block = 0; block < blocks; ++block) {
    compress_lane_block(state, data, block * sha256_block_size, words);
  }
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    for (std::size_t word = 0; word < state.size(); ++word) lanes[i].state[word] = state[word][i];
  }
  wipe(&state, sizeof state);
  wipe(&words, sizeof words);
  _mm256_zeroall();
}

}  // namespace

ARC_AVX2 void sha256_avx2(std::span<Sha256Lane> lanes, std::size_t blocks) {
  compress_eight_lanes(lanes, blocks);
}

ARC_AVX512 void sha256_avx512(std::span<Sha256Lane> lanes, std::size_t blocks) {
  compress_eight_lanes(lanes, blocks);
}

}  // namespace arc::detail

#endif
