#include "crypto/cipher.hpp"

#include "arc/error.hpp"
#include "arc/keystream.hpp"
#include "crypto/stream.hpp"

namespace arc::detail {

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

CipherMode mode_of(Cipher cipher) {
  switch (cipher) {
    case Cipher::chacha20:
      return CipherMode::chacha20;
    case Cipher::aes_128_ofb:
    case Cipher::aes_192_ofb:
    case Cipher::aes_256_ofb:
      return CipherMode::ofb;
    default:
      return CipherMode::ctr;
  }
}

Iv advance_counter(CipherMode mode, Iv iv, std::uint64_t blocks) {
  if (mode == CipherMode::chacha20) {
    // OpenSSL carries the 32-bit counter into the next word of the IV, and no further.
    store_little_endian(load_little_endian<std::uint64_t>(iv.data()) + blocks, iv.data());
    return iv;
  }
  const std::uint64_t low = load_big_endian<std::uint64_t>(iv.data() + 8) + blocks;
  store_big_endian(load_big_endian<std::uint64_t>(iv.data()) + (low < blocks ? 1 : 0), iv.data());
  store_big_endian(low, iv.data() + 8);
  return iv;
}

void apply_cipher_many(Cipher cipher, Bytes key, std::span<const CipherTask> tasks) {
  for (const CipherTask& task : tasks) {
    Keystream(cipher, key, task.iv).apply(task.in, {task.out, task.in.size()});
  }
}

std::size_t cipher_lanes(Cipher /*cipher*/) {
  return 1;
}

}  // namespace arc::detail
