#include "crypto/cipher.hpp"

#include "arc/error.hpp"
#include "crypto/guarded.hpp"
#include "crypto/stream.hpp"
#include "kernels/dispatch.hpp"

namespace arc::detail {
namespace {

bool runs_chains_at_once(Cipher cipher) {
  return mode_of(cipher) == CipherMode::ofb && kernels().aes_ofb != nullptr;
}

/// Covers the part of a block that ends the task with the start of `keystream`.
void apply_to_last_bytes(const CipherTask& task, Bytes keystream) {
  const std::size_t count = task.in.size() % keystream.size();
  const std::size_t begin = task.in.size() - count;
  for (std::size_t i = 0; i < count; ++i) task.out[begin + i] = task.in[begin + i] ^ keystream[i];
}

void apply_stream(BlockStream& stream, std::size_t block_size, const CipherTask& task) {
  stream.start(task.iv);
  stream.run(task.in.data(), task.out, task.in.size() / block_size);
  if (task.in.size() % block_size == 0) return;
  Secret<largest_block_size> last;
  stream.run(nullptr, last.data(), 1);
  apply_to_last_bytes(task, {last.data(), block_size});
}

/// Runs all the chains as far as the shortest reaches, then the others to the next end, and so on.
void apply_ofb_together(const AesSchedule& key, std::span<const CipherTask> tasks) {
  const auto kernel = kernels().aes_ofb;
  std::array<CipherTask, most_ofb_chains> longest_first{};
  std::partial_sort_copy(tasks.begin(), tasks.end(), longest_first.begin(), longest_first.end(),
                         [](const auto& a, const auto& b) { return a.in.size() > b.in.size(); });
  std::array<OfbChain, most_ofb_chains> chains;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    copy_bytes(longest_first[i].iv, chains[i].feedback.data());
  }
  std::size_t done = 0;
  for (std::size_t running = tasks.size(); running > 0; --running) {
    for (std::size_t i = 0; i < running; ++i) {
      chains[i].in = longest_first[i].in.data() + done;
      chains[i].out = longest_first[i].out + done;
    }
    const CipherTask& shortest = longest_first[running - 1];
    const std::size_t blocks = (shortest.in.size() - done) / aes_block_size;
    kernel(key, {chains.data(), running}, blocks);
    done += blocks * aes_block_size;

    Secret<aes_block_size> last;
    OfbChain ending{chains[running - 1].feedback, nullptr, last.data()};
    kernel(key, {&ending, 1}, 1);
    apply_to_last_bytes(shortest, last);
  }
}

}  // namespace

std::size_t key_size(Cipher cipher) {
  switch (cipher) {
    case Cipher::aes_128_ctr:
    case Cipher::aes_128_ofb:
      return 16;
    case Cipher::aes_192_ctr:
    case Cipher::aes_192_ofb:
      return 24;
    case Cipher::aes_256_ctr:
    case Cipher::aes_256_ofb:
    case Cipher::chacha20:
      return 32;
  }
  throw Error(Code::usage, "unknown cipher");
}

void apply_cipher_many(Cipher cipher, Bytes key, std::span<const CipherTask> tasks) {
  check_key_size(cipher, key);
  if (runs_chains_at_once(cipher)) {
    const AesSchedule schedule = kernels().expand_aes_key(key);
    for (std::size_t i = 0; i < tasks.size(); i += most_ofb_chains) {
      apply_ofb_together(schedule, tasks.subspan(i, std::min(most_ofb_chains, tasks.size() - i)));
    }
  } else {
    const std::unique_ptr<BlockStream> stream = open_stream(cipher, key);
    const std::size_t block_size = block_size_of(mode_of(cipher));
    for (const CipherTask& task : tasks) apply_stream(*stream, block_size, task);
  }
  wipe_stack_below();
}

std::size_t cipher_lanes(Cipher cipher) {
  // Eight chains run faster still, but six divide among the lanes of SHA-NI and need less memory.
  return runs_chains_at_once(cipher) ? 6 : 1;
}

}  // namespace arc::detail
