#pragma once

#include "base/secret.hpp"

// What a kernel is handed. Wherever there is an `in` and an `out`, they are the same memory or
// apart, at any alignment, and a null `in` asks for the bare keystream.
namespace arc::detail {

inline constexpr std::size_t aes_block_size = 16;
using AesBlock = ByteArray<aes_block_size>;

struct AesSchedule {
  Secret<15 * aes_block_size> round_keys;
  std::size_t rounds = 0;

  const std::uint8_t* round_key(std::size_t round) const {
    return round_keys.data() + round * aes_block_size;
  }
};

struct OfbChain {
  Secret<aes_block_size> feedback;  ///< the IV at first, then the last block of keystream
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
};
inline constexpr std::size_t most_ofb_chains = 8;

inline constexpr std::size_t sha256_block_size = 64;
using Sha256State = std::array<std::uint32_t, 8>;

inline void store_digest(const Sha256State& state, std::uint8_t* digest) {
  for (std::size_t i = 0; i < state.size(); ++i) store_big_endian(state[i], digest + 4 * i);
}

struct Sha256Lane {
  Sha256State state;
  const std::uint8_t* data;
};
inline constexpr std::size_t most_sha256_lanes = 16;

struct Sha256Kernel {
  /// Runs `blocks` blocks of each lane's data into its state.
  void (*compress)(std::span<Sha256Lane> lanes, std::size_t blocks) = nullptr;
  std::size_t fewest_lanes = 1;  ///< with fewer, the library is faster
  std::size_t lanes = 1;
};

inline constexpr std::size_t fused_step_size = 256;

/// Each step encrypts so many bytes and sums as many, but none that it writes itself.
struct FusedRun {
  AesBlock counter{};  ///< its last four bits are 0, and its last 64 do not overflow
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
  const std::uint8_t* summed = nullptr;
  std::size_t steps = 0;
  const AesBlock* hash_key = nullptr;  ///< null for the CRC alone
};

struct FusedSums {
  std::uint64_t crc = 0;              ///< of what came before, and then of the summed bytes too
  Secret<2 * aes_block_size> folded;  ///< two blocks with the same GHASH as the summed bytes
};

/// The dispatch table. Where an entry is null, the library does the work.
struct Kernels {
  /// Set whenever either AES mode is.
  AesSchedule (*expand_aes_key)(Bytes key) = nullptr;
  /// `counter` is one big-endian number of 128 bits.
  void (*aes_ctr)(const AesSchedule& key, const AesBlock& counter, const std::uint8_t* in,
                  std::uint8_t* out, std::size_t blocks) = nullptr;
  /// Changes only each chain's feedback and output.
  void (*aes_ofb)(const AesSchedule& key, std::span<OfbChain> chains, std::size_t blocks) = nullptr;
  Sha256Kernel sha256;
  /// GHASH of `blocks` and then `ending`, which are both whole blocks.
  void (*ghash)(const AesBlock& key, Bytes blocks, Bytes ending, AesBlock& hash) = nullptr;
  std::uint64_t (*crc64)(Bytes bytes, std::uint64_t before) = nullptr;
  /// AES-256-CTR, GHASH and the CRC in one loop. Set only with `aes_ctr` and `ghash`.
  void (*fused)(const AesSchedule& key, const FusedRun& run, FusedSums& sums) = nullptr;
};

}  // namespace arc::detail
