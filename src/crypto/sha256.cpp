#include "crypto/sha256.hpp"

#include <openssl/evp.h>
#include <sodium.h>

#include "base/sizes.hpp"
#include "crypto/guarded.hpp"
#include "crypto/libraries.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/sha256_constants.hpp"

namespace arc::detail {
namespace {

/// libsodium hashes a header or a key in far less time than OpenSSL takes to start.
constexpr std::size_t longest_for_libsodium = 16 * KiB;

void sha256_with_libsodium(Bytes prefix, const HmacTask& task) {
  crypto_hash_sha256_state state;
  crypto_hash_sha256_init(&state);
  for (const Bytes part : {prefix, task.message}) {
    if (!part.empty()) crypto_hash_sha256_update(&state, part.data(), part.size());
  }
  crypto_hash_sha256_final(&state, task.tag);  // which wipes the state
}

void sha256_with_openssl(Bytes prefix, const HmacTask& task) {
  constexpr const char* action = "run SHA-256";
  static const EVP_MD* const algorithm =
      check_openssl(EVP_MD_fetch(nullptr, "SHA256", nullptr), action);
  const OpensslPointer<EVP_MD_CTX> context(check_openssl(EVP_MD_CTX_new(), action),
                                           EVP_MD_CTX_free);
  check_openssl(EVP_DigestInit_ex2(context.get(), algorithm, nullptr), action);
  for (const Bytes part : {prefix, task.message}) {
    check_openssl(EVP_DigestUpdate(context.get(), part.data(), part.size()), action);
  }
  check_openssl(EVP_DigestFinal_ex(context.get(), task.tag, nullptr), action);
}

/// The messages all have one length.
void sha256_with_kernel(const Sha256Kernel& kernel, Bytes prefix, std::span<const HmacTask> tasks) {
  const std::size_t size = tasks.front().message.size();
  const std::size_t tail_size = size % sha256_block_size;
  const std::size_t tail_blocks = tail_size + 1 + sizeof(std::uint64_t) > sha256_block_size ? 2 : 1;
  std::array<Secret<2 * sha256_block_size>, most_sha256_lanes> tails;
  std::array<Sha256Lane, most_sha256_lanes> all_lanes{};
  const std::span lanes(all_lanes.data(), tasks.size());

  for (Sha256Lane& lane : lanes) lane = {sha256_initial_state, prefix.data()};
  kernel.compress(lanes, prefix.size() / sha256_block_size);
  for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i].data = tasks[i].message.data();
  kernel.compress(lanes, size / sha256_block_size);
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    copy_bytes(tasks[i].message.last(tail_size), tails[i].data());
    tails[i][tail_size] = 0x80;
    store_big_endian(8 * (std::uint64_t{size} + prefix.size()),
                     &tails[i][tail_blocks * sha256_block_size - sizeof(std::uint64_t)]);
    lanes[i].data = tails[i].data();
  }
  kernel.compress(lanes, tail_blocks);
  for (std::size_t i = 0; i < lanes.size(); ++i) store_digest(lanes[i].state, tasks[i].tag);
  wipe(&all_lanes, sizeof all_lanes);
  // The widest loop reaches deeper into the stack than the callers wipe.
  if (lanes.size() > 8) wipe_stack_below();
}

/// How many of the first tasks to hash together.
std::size_t next_sha256_group(const Sha256Kernel& kernel, std::span<const HmacTask> tasks) {
  std::size_t equal = 1;
  while (equal < std::min(tasks.size(), kernel.lanes + 2) &&
         tasks[equal].message.size() == tasks.front().message.size()) {
    ++equal;
  }
  // A lone message runs at half the speed, so two and two beat three and one.
  if (kernel.lanes == 3 && equal == 4) return 2;
  return std::min(equal, kernel.lanes);
}

}  // namespace

void sha256_many(Bytes prefix, std::span<const HmacTask> tasks) {
  const Sha256Kernel& kernel = kernels().sha256;
  // SHA-NI crawls if other code left the upper halves in use.
  clear_upper_vector_halves();
  while (!tasks.empty()) {
    const auto group = tasks.first(next_sha256_group(kernel, tasks));
    tasks = tasks.subspan(group.size());
    if (kernel.compress != nullptr && group.size() >= kernel.fewest_lanes) {
      sha256_with_kernel(kernel, prefix, group);
    } else if (group.front().message.size() <= longest_for_libsodium) {
      for (const HmacTask& task : group) sha256_with_libsodium(prefix, task);
    } else {
      for (const HmacTask& task : group) sha256_with_openssl(prefix, task);
    }
  }
}

}  // namespace arc::detail
