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

/// Words 4 * step to 4 * step + 3 of the schedule. `newest` is the four before them.
ARC_SHA_NI ARC_INLINE Vector128 next_four_words(const ShaNiWords& words, Vector128 newest,
                                                const std::uint8_t* block, std::size_t step) {
  if (step < 4) return _mm_shuffle_epi8(load_128(block + 16 * step), big_endian_words());
  const Vector128 partial = _mm_sha256msg1_epu32(words[step % 4], words[(step + 1) % 4]);
  const Vector128 seven_back = _mm_alignr_epi8(newest, words[(step + 2) % 4], 4);
  return _mm_sha256msg2_epu32(_mm_add_epi32(partial, seven_back), newest);
}

ARC_SHA_NI ARC_INLINE void run_four_rounds(ShaNiState& state, Vector128 words, std::size_t step) {
  const Vector128 sums = _mm_add_epi32(words, load_128(&sha256_round_constants[4 * step]));
  state.cdgh = _mm_sha256rnds2_epu32(state.cdgh, state.abef, sums);
  state.abef = _mm_sha256rnds2_epu32(state.abef, state.cdgh, _mm_shuffle_epi32(sums, 0x0e));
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
        if (step >= 16) continue;
        words[i][step % 4] =
            next_four_words(words[i], words[i][(step + 3) % 4], lanes[i].data + at, step);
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

// With 16 registers, three lanes cannot hold their schedules, and a compiler spills what the rounds
// wait for. Here the schedules stay in memory, and run on from one block into the next.
class ThreeShaNiLanes {
 public:
  ARC_SHA_NI ARC_INLINE void compress(Sha256Lane* lanes, std::size_t blocks) {
    if (blocks == 0) return;
    std::array<ShaNiState, count> state{};
    std::array<Vector128, count> newest{};
    std::array<const std::uint8_t*, count> data{};
    ARC_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      state[i] = before_[i] = load_sha_ni_state(lanes[i].state);
      data[i] = lanes[i].data;
      for (std::size_t step = 0; step < lead; ++step) {
        words_[i][step] = next_four_words(words_[i], newest[i], data[i], step);
      }
    }
    for (std::size_t block = 0; block < blocks; ++block) {
      // After the last block, the schedule has nowhere to run on to, and starts that one again.
      const std::size_t next = std::min(block + 1, blocks - 1);
      ARC_UNROLL
      for (std::size_t step = 0; step < 16; ++step) {
        const std::size_t ahead = (step + lead) % 16;
        const std::size_t at = (ahead < lead ? next : block) * sha256_block_size;
        ARC_UNROLL
        for (std::size_t i = 0; i < count; ++i) {
          run_four_rounds(state[i], words_[i][step % 4], step);
          newest[i] = next_four_words(words_[i], newest[i], data[i] + at, ahead);
          words_[i][ahead % 4] = newest[i];
          keep_in_memory(state[i], newest[i]);
        }
      }
      ARC_UNROLL
      for (std::size_t i = 0; i < count; ++i) {
        state[i] = before_[i] = {_mm_add_epi32(state[i].abef, before_[i].abef),
                                 _mm_add_epi32(state[i].cdgh, before_[i].cdgh)};
      }
    }
    ARC_UNROLL
    for (std::size_t i = 0; i < count; ++i) store_sha_ni_state(state[i], lanes[i].state);
  }

 private:
  static constexpr std::size_t count = 3;
  static constexpr std::size_t lead = 3;

  /// The members in memory, that is, and these in registers.
  ARC_SHA_NI ARC_INLINE void keep_in_memory(ShaNiState& state, Vector128& newest) {
    __asm__ __volatile__("" : "+x"(state.abef), "+x"(state.cdgh), "+x"(newest), "+m"(*this));
  }

  std::array<ShaNiWords, count> words_{};
  std::array<ShaNiState, count> before_{};
};

ARC_SHA_NI ARC_INLINE void compress_one_or_two(std::span<Sha256Lane> lanes, std::size_t blocks) {
  if (lanes.size() == 2) return compress_sha_ni_lanes<2>(lanes.data(), blocks);
  compress_sha_ni_lanes<1>(lanes.data(), blocks);
}

}  // namespace

ARC_SHA_NI void sha256_sha_ni(std::span<Sha256Lane> lanes, std::size_t blocks) {
  if (lanes.size() == 3) return ThreeShaNiLanes().compress(lanes.data(), blocks);
  compress_one_or_two(lanes, blocks);
}

ARC_SHA_NI_AVX512 void sha256_sha_ni_avx512(std::span<Sha256Lane> lanes, std::size_t blocks) {
  if (lanes.size() == 3) return compress_sha_ni_lanes<3>(lanes.data(), blocks);
  compress_one_or_two(lanes, blocks);
}

}  // namespace arc::detail

#endif
