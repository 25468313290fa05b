#include "crypto/kdf.hpp"

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/params.h>
#include <sodium.h>

#include <bit>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "crypto/hmac.hpp"
#include "crypto/libraries.hpp"

namespace arc::detail {
namespace {

/// The libraries refuse a null pointer even where the length is 0.
const std::uint8_t* never_null(Bytes bytes) {
  static constexpr std::uint8_t nothing = 0;
  return bytes.empty() ? &nothing : bytes.data();
}

Error unusable_kdf_settings(Kdf kdf) {
  return {Code::usage,
          "the salt, iterations or memory are out of range for " + std::string(name_of(kdf))};
}

Error no_memory_for_kdf(Kdf kdf, std::uint64_t memory) {
  return system_failure("get the " + readable_size(memory) + " of memory that " +
                            std::string(name_of(kdf)) + " needs",
                        ENOMEM, "free some memory, or raise this process's memory limit");
}

void run_argon2id(Bytes passphrase, Bytes salt, std::uint64_t passes, std::uint64_t memory,
                  MutableBytes out) {
  if (salt.size() != crypto_pwhash_argon2id_SALTBYTES ||
      passes > crypto_pwhash_argon2id_OPSLIMIT_MAX ||
      memory < crypto_pwhash_argon2id_MEMLIMIT_MIN) {
    throw unusable_kdf_settings(Kdf::argon2id);
  }
  start_sodium();
  if (memory > crypto_pwhash_argon2id_memlimit_max() ||
      crypto_pwhash_argon2id(out.data(), out.size(),
                             reinterpret_cast<const char*>(never_null(passphrase)),
                             passphrase.size(), salt.data(), passes, at_most(memory, SIZE_MAX),
                             crypto_pwhash_argon2id_ALG_ARGON2ID13) != 0) {
    throw no_memory_for_kdf(Kdf::argon2id, memory);
  }
}

void run_scrypt(Bytes passphrase, Bytes salt, std::uint64_t p, std::uint64_t memory,
                MutableBytes out) {
  constexpr std::uint32_t r = 8;
  const std::uint64_t n = memory / KiB;
  if (n < 2 || n > UINT32_MAX || !std::has_single_bit(n) || p >= (1U << 30) / r) {
    throw unusable_kdf_settings(Kdf::scrypt);
  }
  start_sodium();
  if (crypto_pwhash_scryptsalsa208sha256_ll(
          never_null(passphrase), passphrase.size(), never_null(salt), salt.size(), n, r,
          static_cast<std::uint32_t>(p), out.data(), out.size()) != 0) {
    throw no_memory_for_kdf(Kdf::scrypt, memory);
  }
}

OSSL_PARAM octet_parameter(const char* name, Bytes bytes) {
  // OpenSSL only reads it, but has one type for parameters in both directions.
  auto* data = const_cast<std::uint8_t*>(never_null(bytes));
  return OSSL_PARAM_construct_octet_string(name, data, bytes.size());
}

void run_pbkdf2(std::string digest, Bytes passphrase, Bytes salt, std::uint64_t iterations,
                MutableBytes out) {
  constexpr const char* action = "run PBKDF2";
  const OpensslPointer<EVP_KDF> kdf(
      check_openssl(EVP_KDF_fetch(nullptr, OSSL_KDF_NAME_PBKDF2, nullptr), action), EVP_KDF_free);
  const OpensslPointer<EVP_KDF_CTX> context(check_openssl(EVP_KDF_CTX_new(kdf.get()), action),
                                            EVP_KDF_CTX_free);
  int allow_weak_settings = 1;
  const std::array parameters = {
      OSSL_PARAM_construct_int(OSSL_KDF_PARAM_PKCS5, &allow_weak_settings),
      OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest.data(), 0),
      octet_parameter(OSSL_KDF_PARAM_PASSWORD, passphrase),
      octet_parameter(OSSL_KDF_PARAM_SALT, salt),
      OSSL_PARAM_construct_uint64(OSSL_KDF_PARAM_ITER, &iterations),
      OSSL_PARAM_construct_end()};
  check_openssl(EVP_KDF_derive(context.get(), out.data(), out.size(), parameters.data()), action);
}

void hmac_into(Bytes key, Bytes message, Secret<32>& tag) {
  const HmacTask task{message, tag.data()};
  hmac_sha256_many(key, {&task, 1});
}

}  // namespace

// Built on our HMAC, because starting OpenSSL's providers takes longer than a small archive does.
void hkdf_sha256(Bytes key, Bytes salt, Bytes info, MutableBytes out) {
  Secret<32> block;
  if (out.size() > 255 * block.size()) throw Error(Code::usage, "too much output asked of HKDF");
  Secret<32> extracted;
  hmac_into(salt, key, extracted);

  // The previous block, the info and the block's number. The first block has none before it.
  ByteVector message(block.size() + info.size() + 1);
  copy_bytes(info, message.data() + block.size());
  for (std::size_t done = 0; done < out.size(); done += block.size()) {
    ++message.back();
    hmac_into(extracted, Bytes(message).subspan(done == 0 ? block.size() : 0), block);
    copy_bytes(block, message.data());
    copy_bytes(Bytes(block).first(std::min(block.size(), out.size() - done)), out.data() + done);
  }
  wipe(message.data(), block.size());
}

Secret<32> stretch_passphrase(Kdf kdf, Bytes passphrase, Bytes salt, std::uint64_t iterations,
                              std::uint64_t memory) {
  if (iterations == 0) throw unusable_kdf_settings(kdf);
  Secret<32> key;
  switch (kdf) {
    case Kdf::argon2id:
      run_argon2id(passphrase, salt, iterations, memory, key);
      return key;
    case Kdf::scrypt:
      run_scrypt(passphrase, salt, iterations, memory, key);
      return key;
    case Kdf::pbkdf2_sha256:
      run_pbkdf2("SHA256", passphrase, salt, iterations, key);
      return key;
    case Kdf::pbkdf2_sha512:
      run_pbkdf2("SHA512", passphrase, salt, iterations, key);
      return key;
  }
  throw Error(Code::usage, "unknown key derivation function");
}

}  // namespace arc::detail
