#include "crypto/gmac.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "crypto/guarded.hpp"
#include "crypto/libraries.hpp"
#include "kernels/dispatch.hpp"

namespace arc::detail {
namespace {

void gmac_with_openssl(Bytes key, std::span<const GmacTask> tasks) {
  constexpr const char* action = "run GMAC";
  static EVP_MAC* const algorithm = check_openssl(EVP_MAC_fetch(nullptr, "GMAC", nullptr), action);
  const OpensslPointer<EVP_MAC_CTX> context(check_openssl(EVP_MAC_CTX_new(algorithm), action),
                                            EVP_MAC_CTX_free);
  std::string cipher = "AES-256-GCM";
  for (GmacTask task : tasks) {
    const std::array settings = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_CIPHER, cipher.data(), 0),
        OSSL_PARAM_construct_octet_string(OSSL_MAC_PARAM_IV, task.iv.data(), task.iv.size()),
        OSSL_PARAM_construct_end()};
    std::size_t written = 0;
    check_openssl(EVP_MAC_init(context.get(), key.data(), key.size(), settings.data()), action);
    check_openssl(EVP_MAC_update(context.get(), task.message.data(), task.message.size()), action);
    check_openssl(EVP_MAC_final(context.get(), task.tag, &written, gmac_size), action);
  }
}

[[gnu::noinline]] void gmac_with_kernel(Bytes key, std::span<const GmacTask> tasks) {
  KernelGmac gmac(key);
  for (const GmacTask& task : tasks) gmac.finish(task, task.message);
}

}  // namespace

KernelGmac::KernelGmac(Bytes key) : aes_(open_stream(Cipher::aes_256_ctr, key)) {
  aes_->start({});
  aes_->run(nullptr, hash_key_.data(), 1);
}

// SP 800-38D, section 7.1, with no plaintext.
void KernelGmac::finish(const GmacTask& task, Bytes same_hash) {
  const Bytes ragged = same_hash.last(same_hash.size() % aes_block_size);
  ByteArray<2 * aes_block_size> ending{};
  copy_bytes(ragged, ending.data());
  store_big_endian(8 * std::uint64_t{task.message.size()}, &ending[aes_block_size]);
  Secret<aes_block_size> hash;
  kernels().ghash(hash_key_, same_hash.first(same_hash.size() - ragged.size()),
                  Bytes(ending).subspan(ragged.empty() ? aes_block_size : 0), hash);

  Iv counter{};
  copy_bytes(task.iv, counter.data());
  counter.back() = 1;
  aes_->start(counter);
  aes_->run(hash.data(), task.tag, 1);
}

void gmac_many(Bytes key, std::span<const GmacTask> tasks) {
  if (tasks.empty()) return;
  check_key_size(Cipher::aes_256_ctr, key);
  (kernels().ghash != nullptr ? gmac_with_kernel : gmac_with_openssl)(key, tasks);
  wipe_stack_below();
}

}  // namespace arc::detail
