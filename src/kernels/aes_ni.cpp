#include <utility>

#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

/// The S-box on each byte, with no table.
ARC_AES_NI std::uint32_t substitute_word(std::uint32_t word) {
  const Vector128 words = _mm_set1_epi32(static_cast<int>(word));
  return static_cast<std::uint32_t>(_mm_cvtsi128_si32(_mm_aeskeygenassist_si128(words, 0)));
}

// One chain waits for each round to finish before the next can start; several fill the gaps.
template <std::size_t Count>
ARC_AES_NI void run_ofb_chains(const AesSchedule& key, OfbChain* chains, std::size_t blocks) {
  const std::size_t rounds = key.rounds;
  // The last round also adds the next block's first key, which takes a step off the chain.
  const Vector128 first_key = load_128(key.round_key(0));
  const Vector128 last_and_first_key = load_128(key.round_key(rounds)) ^ first_key;
  std::array<Vector128, Count> state{};
  ARC_UNROLL
  for (std::size_t i = 0; i < Count; ++i)
    state[i] = load_128(chains[i].feedback.data()) ^ first_key;

  for (std::size_t at = 0; at < blocks * aes_block_size; at += aes_block_size) {
    for (std::size_t round = 1; round < rounds; ++round) {
      const Vector128 round_key = load_128(key.round_key(round));
      ARC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) state[i] = _mm_aesenc_si128(state[i], round_key);
    }
    ARC_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      state[i] = _mm_aesenclast_si128(state[i], last_and_first_key);
      Vector128 block = state[i] ^ first_key;
      if (chains[i].in != nullptr) block ^= load_128(chains[i].in + at);
      store_128(block, chains[i].out + at);
    }
  }
  ARC_UNROLL
  for (std::size_t i = 0; i < Count; ++i)
    store_128(state[i] ^ first_key, chains[i].feedback.data());
}

template <std::size_t... Index>
constexpr auto ofb_loops(std::index_sequence<Index...> /*indices*/) {
  return std::array{&run_ofb_chains<Index + 1>...};
}

}  // namespace

// FIPS 197, section 5.2, on little-endian words.
ARC_AES_NI AesSchedule expand_key_aes_ni(Bytes key) {
  const std::size_t key_words = key.size() / 4;
  AesSchedule schedule;
  schedule.rounds = key_words + 6;
  std::uint8_t* const words = schedule.round_keys.data();
  copy_bytes(key, words);
  auto word = load_little_endian<std::uint32_t>(words + key.size() - 4);
  std::uint32_t round_constant = 1;
  for (std::size_t i = key_words; i < 4 * (schedule.rounds + 1); ++i) {
    if (i % key_words == 0) {
      word = substitute_word(word >> 8 | word << 24) ^ round_constant;
      round_constant = round_constant == 0x80 ? 0x1b : round_constant * 2;
    } else if (key_words == 8 && i % key_words == 4) {
      word = substitute_word(word);
    }
    word ^= load_little_endian<std::uint32_t>(words + 4 * (i - key_words));
    store_little_endian(word, words + 4 * i);
  }
  return schedule;
}

ARC_AES_NI void ofb_aes_ni(const AesSchedule& key, std::span<OfbChain> chains, std::size_t blocks) {
  static constexpr auto loops = ofb_loops(std::make_index_sequence<most_ofb_chains>());
  loops.at(chains.size() - 1)(key, chains.data(), blocks);
}

}  // namespace arc::detail

#endif
