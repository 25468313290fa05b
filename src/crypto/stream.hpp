#pragma once

#include <memory>

#include "crypto/cipher.hpp"

namespace arc::detail {

enum class CipherMode { ctr, chacha20, ofb };

CipherMode mode_of(Cipher cipher);
void check_key_size(Cipher cipher, Bytes key);

inline constexpr std::size_t largest_block_size = 64;

/// The bytes of keystream that one step of the cipher yields.
constexpr std::size_t block_size_of(CipherMode mode) {
  return mode == CipherMode::chacha20 ? largest_block_size : 16;
}

/// One cipher under one key, a whole block at a time.
class BlockStream {
 public:
  virtual ~BlockStream() = default;
  /// Begins the keystream of `iv`.
  virtual void start(const Iv& iv) = 0;
  /// XORs the next blocks onto `in`, or writes them bare if `in` is null.
  virtual void run(const std::uint8_t* in, std::uint8_t* out, std::size_t blocks) = 0;
};

/// On a kernel where there is one, else on OpenSSL. The key must have the right size.
std::unique_ptr<BlockStream> open_stream(Cipher cipher, Bytes key);
std::unique_ptr<BlockStream> openssl_stream(Cipher cipher, Bytes key);

/// The IV whose keystream is that of `iv` without its first `blocks`. Not for OFB.
Iv advance_counter(CipherMode mode, Iv iv, std::uint64_t blocks);

}  // namespace arc::detail
