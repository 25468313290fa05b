#include "kernels/sha256_constants.hpp"
#include "kernels/vectors.hpp"

#ifdef __x86_64__

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

namespace arc::detail {
namespace {

/// The working variables in the two halves that the instructions take, highest word first.
struct ShaNiState {
  Vector128 abef;
  Vector128 cdgh;
};

/// The last 16 words of the message schedule, four to a vector, as a ring.
using ShaNiWords = std::array<Vector128, 4>;

ARC_SHA_NI ARC_INLINE ShaNiState load_sha_ni_state(const Sha256State& state) {
  const Vector128 abcd = _mm_shuffle_epi32(load_128(state.data()), 0x1b);
  const Vector128 efgh = _mm_shuffle_epi32(load_128(state.data() + 4), 0x1b);
  return {_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd)};
}

ARC_SHA_NI ARC_INLINE void store_sha_ni_state(const ShaNiState& from, Sha256State& state) {
  store_128(_mm_shuffle_epi32(_mm_unpackhi_epi64(from.cdgh, from.abef), 0x1b), state.data());
  store_128(_mm_shuffle_epi32(_mm_unpacklo_epi64(from.cdgh, from.abef), 0x1b), state.data() + 4);
}

/// Words 4 * step to 4 * step + 3 of the schedule.
ARC_SHA_NI ARC_INLINE Vector128 next_four_words(const ShaNiWords& words, const std::uint8_t* block,
                                                std::size_t step) {
  if (step < 4) return _mm_shuffle_epi8(load_128(block + 16 * step), big_endian_words());
  const Vector128 newest = words[(step + 3) % 4];
  const Vector128 partial = _mm_sha256msg1_epu32(words[step % 4], words[(step + 1) % 4]);
  const Vector128 seven_back = _mm_alignr_epi8(newest, words[(step + 2) % 4], 4);
  return _mm_sha256msg2_epu32(_mm_add_epi32(partial, seven_back), newest);
}

ARC_SHA_NI ARC_INLINE void run_four_rounds(ShaNiState& state, Vector128 words, std::size_t step) {
  const Vector128 sums = _mm_add_epi32(words, load_128(&sha256_round_constants[4 * step]));
  state.cdgh = _mm_sha256rnds2_epu32(state.cdgh, state.abef, sums);
  state.abef = _mm_sha256rnds2_epu32(state.abef, state.cdgh, _mm_shuffle_epi32(sums, 0x0e));
}

/// Three lanes need more registers than there are. Left alone, Clang spills the working variables,
/// on which every round waits, and loses a third of the speed. GCC does best left alone.
template <std::size_t Count>
ARC_SHA_NI ARC_INLINE void keep_in_registers(
    [[maybe_unused]] const std::array<ShaNiState, Count>& state,
    [[maybe_unused]] Vector128 newest_words) {
#ifdef __clang__
  if constexpr (Count == 3) {
    __asm__ __volatile__(""
                         :
                         : "x"(state[0].abef), "x"(state[0].cdgh), "x"(state[1].abef),
                           "x"(state[1].cdgh), "x"(state[2].abef), "x"(state[2].cdgh));
    __asm__ __volatile__("" : : "x"(newest_words));
  }
#endif
}

// One message is a single chain of dependent rounds; the other lanes run in its gaps.
template <std::size_t Count>
ARC_SHA_NI ARC_INLINE void compress_sha_ni_lanes(Sha256Lane* lanes, std::size_t blocks) {
  // The schedule runs this many steps ahead, so that the rounds never wait for it.
  constexpr std::size_t lead = 2;
  std::array<ShaNiState, Count> state{};
  ARC_UNROLL
  for (std::size_t i = 0; i < Count; ++i) state[i] = load_sha_ni_state(lanes[i].state);

  for (std::size_t at = 0; at < blocks * sha256_block_size; at += sha256_block_size) {
    const std::array<ShaNiState, Count> before = state;
    std::array<ShaNiWords, Count> words{};
    ARC_UNROLL
    for (std::size_t step = 0; step < 16 + lead; ++step) {
      ARC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        if (step >= lead) run_four_rounds(state[i], words[i][(step - lead) % 4], step - lead);
        if (step < 16) words[i][step % 4] = next_four_words(words[i], lanes[i].data + at, step);
        keep_in_registers(state, words[i][std::min<std::size_t>(step, 15) % 4]);
      }
    }
    ARC_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      state[i].abef = _mm_add_epi32(state[i].abef, before[i].abef);
      state[i].cdgh = _mm_add_epi32(state[i].cdgh, before[i].cdgh);
    }
  }
  ARC_UNROLL
  for (std::size_t i = 0; i < Count; ++i) store_sha_ni_state(state[i], lanes[i].state);
}

ARC_SHA_NI ARC_INLINE void compress_sha_ni(std::span<Sha256Lane> lanes, std::size_t blocks) {
  if (lanes.size() == 3) return compress_sha_ni_lanes<3>(lanes.data(), blocks);
  if (lanes.size() == 2) return compress_sha_ni_lanes<2>(lanes.data(), blocks);
  compress_sha_ni_lanes<1>(lanes.data(), blocks);
}

}  // namespace

ARC_SHA_NI void sha256_sha_ni(std::span<Sha256Lane> lanes, std::size_t blocks) {
  compress_sha_ni(lanes, blocks);
}

ARC_SHA_NI_AVX512 void sha256_sha_ni_avx512(std::span<Sha256Lane> lanes, std::size_t blocks) {
  compress_sha_ni(lanes, blocks);
}

}  // namespace arc::detail

#endif
