#include "kernels/self_test.hpp"

#include <isa-l/crc64.h>

#include "kernels/processor.hpp"
#include "kernels/sha256_constants.hpp"

// Each test reaches every loop of its kernel, in some microseconds. The known answers are what
// OpenSSL gives for the same input, or the CRC-64 of that.
namespace arc::detail {
namespace {

constexpr auto self_test_input = [] {
  ByteArray<640> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(i * i / 7 + i * 29 + 1);
  }
  return bytes;
}();

constexpr std::array<std::size_t, 3> aes_key_sizes = {16, 24, 32};

std::uint64_t add_to_answer(std::uint64_t answer, Bytes output) {
  answer = crc64_ecma_refl(answer, output.data(), output.size());
  clear_upper_vector_halves();
  return answer;
}

bool aes_ctr_is_right(const Kernels& table) {
  // Three blocks short of a carry out of the low 64 bits.
  AesBlock counter{};
  std::copy_n(self_test_input.begin(), 7, counter.begin());
  store_big_endian(~std::uint64_t{2}, &counter[8]);
  std::uint64_t answer = 0;
  for (const std::size_t key_size : aes_key_sizes) {
    ByteArray<self_test_input.size()> out{};
    table.aes_ctr(table.expand_aes_key({self_test_input.data(), key_size}), counter,
                  self_test_input.data(), out.data(), out.size() / aes_block_size);
    answer = add_to_answer(answer, out);
  }
  return answer == 0x737ed1e6b9e96431;
}

bool aes_ofb_is_right(const Kernels& table, std::size_t at_once) {
  constexpr std::size_t size = 2 * aes_block_size;
  std::uint64_t answer = 0;
  for (const std::size_t key_size : aes_key_sizes) {
    const AesSchedule key = table.expand_aes_key({self_test_input.data(), key_size});
    ByteArray<most_ofb_chains * size> out{};
    std::array<OfbChain, most_ofb_chains> chains;
    for (std::size_t i = 0; i < chains.size(); ++i) {
      std::copy_n(&self_test_input[i], aes_block_size, chains[i].feedback.begin());
      chains[i].in = &self_test_input[i * size];
      chains[i].out = &out[i * size];
    }
    for (std::size_t i = 0; i < chains.size(); i += at_once) {
      table.aes_ofb(key, {&chains[i], std::min(at_once, chains.size() - i)}, size / aes_block_size);
    }
    answer = add_to_answer(answer, out);
  }
  return answer == 0x55d7aadf6ee5a070;
}

bool sha256_is_right(const Kernels& table, std::size_t at_once) {
  constexpr std::size_t size = 119;  // the most that two blocks hold
  std::array<ByteArray<2 * sha256_block_size>, most_sha256_lanes> padded{};
  std::array<Sha256Lane, most_sha256_lanes> lanes{};
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    std::copy_n(&self_test_input[i], size, padded[i].begin());
    padded[i][size] = 0x80;
    store_big_endian(std::uint64_t{8} * size, &padded[i][size + 1]);
    lanes[i] = {sha256_initial_state, padded[i].data()};
  }
  for (std::size_t i = 0; i < lanes.size(); i += at_once) {
    table.sha256.compress({&lanes[i], std::min(at_once, lanes.size() - i)}, 2);
  }
  ByteArray<most_sha256_lanes * sizeof(Sha256State)> digests{};
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    store_digest(lanes[i].state, &digests[i * sizeof(Sha256State)]);
  }
  return add_to_answer(0, digests) == 0x2d170e436c364c7f;
}

// The key is that of AES-256 under 32 bytes of 0, and both of its halves carry when doubled.
bool ghash_is_right(const Kernels& table) {
  AesBlock key{};
  store_big_endian(std::uint64_t{0xdc95c078a2408989}, key.data());
  store_big_endian(std::uint64_t{0xad48a21492842087}, &key[8]);
  ByteArray<2 * self_test_input.size()> twice_over{};
  std::reverse_copy(self_test_input.begin(), self_test_input.end(),
                    std::copy(self_test_input.begin(), self_test_input.end(), twice_over.begin()));
  const Bytes blocks = Bytes(twice_over).first(twice_over.size() - aes_block_size);
  AesBlock lengths{};
  store_big_endian(8 * std::uint64_t{blocks.size()}, lengths.data());
  AesBlock hash{};
  table.ghash(key, blocks, lengths, hash);
  return load_big_endian<std::uint64_t>(hash.data()) == 0xf5fc0aa923af7fdf &&
         load_big_endian<std::uint64_t>(&hash[8]) == 0x664836e58864d3db;
}

bool crc64_is_right(const Kernels& table) {
  return table.crc64(Bytes(self_test_input).subspan(1), 1) == 0x582fb13ac56617b1;
}

// Against the kernels that do its parts, which have passed by now.
bool fused_is_right(const Kernels& table) {
  if (table.aes_ctr == nullptr || table.ghash == nullptr) return false;
  constexpr std::size_t size = 2 * fused_step_size;
  const Bytes input = self_test_input;
  const Bytes summed = input.last(size);
  const AesSchedule key = table.expand_aes_key(input.first(32));
  AesBlock hash_key{};
  copy_bytes(input.last(aes_block_size), hash_key.data());
  FusedRun run{.in = input.data(), .summed = summed.data(), .steps = size / fused_step_size};
  std::copy_n(input.begin(), aes_block_size - 2, run.counter.begin());
  run.counter.back() = 0xf0;
  ByteArray<size> right_text{};
  table.aes_ctr(key, run.counter, run.in, right_text.data(), size / aes_block_size);

  FusedSums sums;
  for (const bool with_ghash : {false, true}) {
    ByteArray<size> text{};
    run.out = text.data();
    run.hash_key = with_ghash ? &hash_key : nullptr;
    const std::uint64_t right_crc = add_to_answer(sums.crc, summed);
    table.fused(key, run, sums);
    if (text != right_text || sums.crc != right_crc) return false;
  }
  AesBlock hash{};
  AesBlock right_hash{};
  table.ghash(hash_key, sums.folded, {}, hash);
  table.ghash(hash_key, summed, {}, right_hash);
  return hash == right_hash;
}

bool right_at_every_width(bool (*is_right)(const Kernels&, std::size_t), const Kernels& table,
                          std::size_t widest) {
  for (std::size_t width = 1; width <= widest; ++width) {
    if (!is_right(table, width)) return false;
  }
  return true;
}

}  // namespace

Kernels passing_self_tests(Kernels table) {
  if (table.aes_ctr != nullptr && !aes_ctr_is_right(table)) table.aes_ctr = nullptr;
  if (table.aes_ofb != nullptr && !right_at_every_width(aes_ofb_is_right, table, most_ofb_chains)) {
    table.aes_ofb = nullptr;
  }
  if (table.sha256.compress != nullptr &&
      !right_at_every_width(sha256_is_right, table, table.sha256.lanes)) {
    table.sha256 = {};
  }
  if (table.ghash != nullptr && !ghash_is_right(table)) table.ghash = nullptr;
  if (table.crc64 != nullptr && !crc64_is_right(table)) table.crc64 = nullptr;
  if (table.fused != nullptr && !fused_is_right(table)) table.fused = nullptr;
  return table;
}

}  // namespace arc::detail
