#include "kernels/vectors.hpp"

#ifdef __x86_64__

namespace arc::detail {
namespace {

// A batch is the 16 blocks whose counters differ only in their last four bits, so nothing carries
// inside one.
constexpr std::size_t ctr_batch_blocks = 16;
constexpr std::size_t ctr_batch_size = ctr_batch_blocks * aes_block_size;
constexpr std::size_t ctr_registers = ctr_batch_size / sizeof(Vector256);

struct BatchCounter {
  std::uint64_t high;
  std::uint64_t low;
};

template <std::size_t Rounds>
ARC_VAES ARC_INLINE void run_ctr_batch(const AesSchedule& key, BatchCounter counter,
                                       const std::uint8_t* in, std::uint8_t* out) {
  const Vector128 first_block =
      _mm_set_epi64x(static_cast<long long>(__builtin_bswap64(counter.low)),
                     static_cast<long long>(__builtin_bswap64(counter.high)));
  const Vector256 first = twice(first_block ^ load_128(key.round_key(0)));
  std::array<Vector256, ctr_registers> state{};
  ARC_UNROLL
  for (std::size_t i = 0; i < ctr_registers; ++i) {
    const long long even = 2 * static_cast<long long>(i);
    state[i] = first ^ _mm256_set_epi64x((even + 1) << 56, 0, even << 56, 0);
  }
  ARC_UNROLL
  for (std::size_t round = 1; round < Rounds; ++round) {
    const Vector256 round_key = twice(load_128(key.round_key(round)));
    ARC_UNROLL
    for (std::size_t i = 0; i < ctr_registers; ++i) {
      state[i] = _mm256_aesenc_epi128(state[i], round_key);
    }
  }
  const Vector256 last_key = twice(load_128(key.round_key(Rounds)));
  ARC_UNROLL
  for (std::size_t i = 0; i < ctr_registers; ++i) {
    state[i] = _mm256_aesenclast_epi128(state[i], last_key);
  }
  if (in != nullptr) {
    ARC_UNROLL
    for (std::size_t i = 0; i < ctr_registers; ++i)
      state[i] ^= load_256(in + i * sizeof(Vector256));
  }
  ARC_UNROLL
  for (std::size_t i = 0; i < ctr_registers; ++i) store_256(state[i], out + i * sizeof(Vector256));
}

template <std::size_t Rounds>
ARC_VAES BatchCounter run_ctr_batches(const AesSchedule& key, BatchCounter counter,
                                      const std::uint8_t* in, std::uint8_t* out,
                                      std::size_t batches) {
  for (std::size_t at = 0; at < batches * ctr_batch_size; at += ctr_batch_size) {
    run_ctr_batch<Rounds>(key, counter, in != nullptr ? in + at : nullptr, out + at);
    counter.low += ctr_batch_blocks;
    if (counter.low == 0) ++counter.high;
  }
  _mm256_zeroall();
  return counter;
}

}  // namespace

ARC_VAES void ctr_vaes(const AesSchedule& key, const AesBlock& counter, const std::uint8_t* in,
                       std::uint8_t* out, std::size_t blocks) {
  static constexpr std::array loops = {run_ctr_batches<10>, run_ctr_batches<12>,
                                       run_ctr_batches<14>};
  const auto run_batches = loops.at((key.rounds - 10) / 2);
  const auto low = load_big_endian<std::uint64_t>(counter.data() + 8);
  BatchCounter batch{load_big_endian<std::uint64_t>(counter.data()), low - low % ctr_batch_blocks};
  std::size_t skip = low % ctr_batch_blocks * aes_block_size;

  for (std::size_t left = blocks * aes_block_size; left > 0; skip = 0) {
    std::size_t size = left - left % ctr_batch_size;
    if (skip == 0 && size > 0) {
      batch = run_batches(key, batch, in, out, size / ctr_batch_size);
    } else {
      size = std::min(left, ctr_batch_size - skip);
      Secret<ctr_batch_size> part;
      if (in != nullptr) std::copy_n(in, size, part.data() + skip);
      batch = run_batches(key, batch, part.data(), part.data(), 1);
      std::copy_n(part.data() + skip, size, out);
    }
    if (in != nullptr) in += size;
    out += size;
    left -= size;
  }
}

}  // namespace arc::detail

#endif
