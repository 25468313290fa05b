#pragma once

#include <vector>

#include "crypto/cipher.hpp"
#include "crypto/gmac.hpp"

// The cipher together with the sums over its ciphertext: in one pass where there is a kernel for
// that, and else in one pass for each.
namespace arc::detail {

struct SummedTask {
  CipherTask text;
  Bytes message;          ///< holds the ciphertext
  std::uint64_t crc = 0;  ///< receives that of the message
};

/// Encrypts each text, and then sums its message. `gmacs` is empty, or has one for each message.
void encrypt_and_sum(Cipher cipher, Bytes key, std::span<SummedTask> tasks, Bytes gmac_key,
                     std::span<const GmacTask> gmacs);

/// Sums each message, and then decrypts its text.
void sum_and_decrypt(Cipher cipher, Bytes key, std::span<SummedTask> tasks);

/// Only runs the cipher.
void apply_cipher_alone(Cipher cipher, Bytes key, std::span<const SummedTask> tasks);

}  // namespace arc::detail
