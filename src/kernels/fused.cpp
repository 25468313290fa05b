#include <isa-l/crc64.h>

#include "kernels/crc64_fold.hpp"
#include "kernels/ghash_256.hpp"

#ifdef __x86_64__

// AES and the carry-less multiplication run in different units of the processor, so each can fill
// the other's gaps. They do so only if their instructions alternate closely.
namespace arc::detail {
namespace {

constexpr std::size_t fused_vectors = fused_step_size / sizeof(Vector256);
constexpr std::size_t aes_256_rounds = 14;
static_assert(fused_vectors == in_256_bits::batch_vectors);

/// The 8 bytes that take the CRC's register from 0 to where it stands with this `crc`.
long long crc64_lead_in(std::uint64_t crc) {
  std::uint64_t value = ~crc;
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t top = value >> 63;
    value = (value ^ top * crc64_polynomial) << 1 | top;
  }
  return static_cast<long long>(value);
}

/// Makes the compiler have `value` ready at this point, so that it keeps the order as written.
ARC_FUSED ARC_INLINE void pin(Vector256& value) {
  __asm__ __volatile__("" : "+x"(value));
}

/// One step of AES-CTR, cut into `Shares` equal parts.
template <std::size_t Shares>
struct CtrStep {
  /// For each vector: its counter, the rounds, and the text.
  static constexpr std::size_t actions = fused_vectors * (aes_256_rounds + 2);

  const AesSchedule* key;
  const std::uint8_t* in;
  std::uint8_t* out;
  Vector256 shared;  ///< by the vectors in this round: the first counter, and then a round key
  std::array<Vector256, fused_vectors> state;

  template <std::size_t Action, std::size_t End>
  ARC_FUSED ARC_INLINE void run_actions() {
    constexpr std::size_t round = Action / fused_vectors;
    constexpr std::size_t i = Action % fused_vectors;
    if constexpr (round == 0) {
      constexpr long long even = 2 * static_cast<long long>(i);
      state[i] = shared ^ _mm256_set_epi64x((even + 1) << 56, 0, even << 56, 0);
    } else if constexpr (round <= aes_256_rounds) {
      if constexpr (i == 0) shared = twice(load_128(key->round_key(round)));
      state[i] = round < aes_256_rounds ? _mm256_aesenc_epi128(state[i], shared)
                                        : _mm256_aesenclast_epi128(state[i], shared);
    } else {
      state[i] ^= load_256(in + i * sizeof(Vector256));
      store_256(state[i], out + i * sizeof(Vector256));
    }
    pin(state[i]);
    if constexpr (Action + 1 < End) run_actions<Action + 1, End>();
  }

  template <std::size_t Share>
  ARC_FUSED ARC_INLINE void run_share() {
    run_actions<actions * Share / Shares, actions*(Share + 1) / Shares>();
  }
};

/// The sums' multiplications, each followed by a share of AES.
template <bool WithGhash>
struct FusedLoop {
  static constexpr std::size_t shares_per_vector = WithGhash ? 5 : 2;
  using Ctr = CtrStep<fused_vectors * shares_per_vector>;

  const in_256_bits::Powers* powers;
  Vector256 crc;
  Vector256 folded{};
  in_256_bits::Products products{};

  // As in `fold`, a step's last vector is added as it is, and multiplied in the next step.
  template <std::size_t Index>
  ARC_FUSED ARC_INLINE void add_to_ghash(Ctr& ctr, const std::uint8_t* data) {
    using namespace in_256_bits;
    constexpr std::size_t share = Index * shares_per_vector;
    const Factor& power = (*powers)[fused_vectors - 1 - Index];
    const Vector256 x = Index == 0 ? folded : reversed(load_256(data - sizeof(Vector256)));
    if constexpr (Index == 0) products = Products{};
    pin(products.low ^= carryless<0x00>(x, power.value));
    ctr.template run_share<share>();
    pin(products.high ^= carryless<0x11>(x, power.value));
    ctr.template run_share<share + 1>();
    pin(products.crossed ^=
        carryless<0x00>(x ^ _mm256_shuffle_epi32(x, 0x4e), power.sum_of_halves));
    ctr.template run_share<share + 2>();
    if constexpr (Index == fused_vectors - 1)
      pin(folded = reduced(products) ^ reversed(load_256(data)));
  }

  template <std::size_t Index>
  ARC_FUSED ARC_INLINE void add_to_crc(Ctr& ctr, const std::uint8_t* data) {
    constexpr std::size_t share = (Index + 1) * shares_per_vector - 2;
    const Vector256 factors = crc64_factors<sizeof(Vector256)>();
    Vector256 half = _mm256_clmulepi64_epi128(crc, factors, 0x00) ^ load_256(data);
    pin(half);
    ctr.template run_share<share>();
    pin(crc = _mm256_clmulepi64_epi128(crc, factors, 0x11) ^ half);
    ctr.template run_share<share + 1>();
  }

  template <std::size_t Index = 0>
  ARC_FUSED ARC_INLINE void run_step(Ctr& ctr, const std::uint8_t* data) {
    if constexpr (WithGhash) add_to_ghash<Index>(ctr, data);
    add_to_crc<Index>(ctr, data);
    if constexpr (Index + 1 < fused_vectors) run_step<Index + 1>(ctr, data + sizeof(Vector256));
  }
};

/// Returns a vector with the same CRC as all that was summed.
template <bool WithGhash>
ARC_FUSED ARC_INLINE Vector256 run_fused(const AesSchedule& key, FusedRun run, FusedSums& sums) {
  using namespace in_256_bits;
  Powers powers{};
  if constexpr (WithGhash) powers = powers_of(factor_of(in_each_lane(polyval_key(*run.hash_key))));
  FusedLoop<WithGhash> loop{&powers, _mm256_set_epi64x(crc64_lead_in(sums.crc), 0, 0, 0)};
  const auto counter_high = load_little_endian<std::uint64_t>(run.counter.data());
  auto counter_low = load_big_endian<std::uint64_t>(&run.counter[8]);
  for (std::size_t at = 0; at < run.steps * fused_step_size; at += fused_step_size) {
    const Vector128 counter = _mm_set_epi64x(static_cast<long long>(__builtin_bswap64(counter_low)),
                                             static_cast<long long>(counter_high));
    counter_low += fused_step_size / aes_block_size;
    typename FusedLoop<WithGhash>::Ctr ctr{
        &key, run.in + at, run.out + at, twice(counter ^ load_128(key.round_key(0))), {}};
    loop.run_step(ctr, run.summed + at);
  }
  if constexpr (WithGhash) store_256(reversed(loop.folded), sums.folded.data());
  return loop.crc;
}

}  // namespace

ARC_FUSED void fused_vaes_vpclmulqdq(const AesSchedule& key, const FusedRun& run, FusedSums& sums) {
  ByteArray<sizeof(Vector256)> same_crc{};
  store_256(
      run.hash_key != nullptr ? run_fused<true>(key, run, sums) : run_fused<false>(key, run, sums),
      same_crc.data());
  _mm256_zeroall();
  sums.crc = crc64_ecma_refl(~std::uint64_t{0}, same_crc.data(), same_crc.size());
}

}  // namespace arc::detail

#endif
