#include "crypto/one_pass.hpp"

#include "crypto/crc64.hpp"
#include "crypto/guarded.hpp"
#include "kernels/dispatch.hpp"

namespace arc::detail {
namespace {

/// The sums keep this far from the cipher, so that they never wait for its writes.
constexpr std::size_t fused_distance = 2 * fused_step_size;

/// The kernel takes a text that ends its message, with little before it, as in a full frame.
bool suits_fused_kernel(Cipher cipher, const SummedTask& task, const std::uint8_t* ciphertext) {
  const std::size_t size = task.text.in.size();
  return kernels().fused != nullptr && cipher == Cipher::aes_256_ctr && size > fused_distance &&
         size % fused_step_size == 0 && task.message.size() - size <= fused_step_size &&
         task.message.last(size).data() == ciphertext &&
         load_big_endian<std::uint32_t>(&task.text.iv[12]) == 0;
}

/// The cipher starts alone, and the sums end alone.
[[gnu::noinline]] void encrypt_fused(Bytes key, std::span<SummedTask> tasks, Bytes gmac_key,
                                     std::span<const GmacTask> gmacs) {
  constexpr std::size_t first_blocks = fused_distance / aes_block_size;
  const Kernels& table = kernels();
  const AesSchedule schedule = table.expand_aes_key(key);
  std::optional<KernelGmac> gmac;
  if (!gmacs.empty()) gmac.emplace(gmac_key);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto& [iv, in, out] = tasks[i].text;
    table.aes_ctr(schedule, iv, in.data(), out, first_blocks);
    const FusedRun run{.counter = advance_counter(CipherMode::ctr, iv, first_blocks),
                       .in = in.data() + fused_distance,
                       .out = out + fused_distance,
                       .summed = tasks[i].message.data(),
                       .steps = (in.size() - fused_distance) / fused_step_size,
                       .hash_key = gmac ? &gmac->hash_key() : nullptr};
    FusedSums sums;
    table.fused(schedule, run, sums);
    const Bytes rest = tasks[i].message.subspan(run.steps * fused_step_size);
    tasks[i].crc = crc64(rest, sums.crc);
    if (!gmac) continue;
    Secret<sizeof sums.folded + fused_distance + fused_step_size> same_hash;
    copy_bytes(sums.folded, same_hash.data());
    copy_bytes(rest, &same_hash[sizeof sums.folded]);
    gmac->finish(gmacs[i], Bytes(same_hash).first(sizeof sums.folded + rest.size()));
  }
}

/// The CRC starts alone, and the cipher ends alone.
[[gnu::noinline]] void decrypt_fused(Bytes key, std::span<SummedTask> tasks) {
  const Kernels& table = kernels();
  const AesSchedule schedule = table.expand_aes_key(key);
  for (SummedTask& task : tasks) {
    const auto& [iv, in, out] = task.text;
    const std::size_t size = in.size() - fused_distance;
    FusedSums sums;
    sums.crc = crc64(task.message.first(task.message.size() - size));
    table.fused(schedule,
                {.counter = iv,
                 .in = in.data(),
                 .out = out,
                 .summed = in.data() + fused_distance,
                 .steps = size / fused_step_size},
                sums);
    task.crc = sums.crc;
    table.aes_ctr(schedule, advance_counter(CipherMode::ctr, iv, size / aes_block_size),
                  in.data() + size, out + size, fused_distance / aes_block_size);
  }
}

}  // namespace

void encrypt_and_sum(Cipher cipher, Bytes key, std::span<SummedTask> tasks, Bytes gmac_key,
                     std::span<const GmacTask> gmacs) {
  const auto suits = [&](const auto& task) {
    return suits_fused_kernel(cipher, task, task.text.out);
  };
  if (!tasks.empty() && std::ranges::all_of(tasks, suits)) {
    check_key_size(cipher, key);
    if (!gmacs.empty()) check_key_size(Cipher::aes_256_ctr, gmac_key);
    encrypt_fused(key, tasks, gmac_key, gmacs);
    return wipe_stack_below();
  }
  apply_cipher_alone(cipher, key, tasks);
  for (SummedTask& task : tasks) task.crc = crc64(task.message);
  gmac_many(gmac_key, gmacs);
}

void sum_and_decrypt(Cipher cipher, Bytes key, std::span<SummedTask> tasks) {
  const auto suits = [&](const auto& task) {
    return suits_fused_kernel(cipher, task, task.text.in.data());
  };
  if (!tasks.empty() && std::ranges::all_of(tasks, suits)) {
    check_key_size(cipher, key);
    decrypt_fused(key, tasks);
    return wipe_stack_below();
  }
  for (SummedTask& task : tasks) task.crc = crc64(task.message);
  apply_cipher_alone(cipher, key, tasks);
}

void apply_cipher_alone(Cipher cipher, Bytes key, std::span<const SummedTask> tasks) {
  std::vector<CipherTask> texts;
  for (const SummedTask& task : tasks) texts.push_back(task.text);
  if (!texts.empty()) apply_cipher_many(cipher, key, texts);
}

}  // namespace arc::detail
