#pragma once

#include "arc/algorithms.hpp"
#include "base/bytes.hpp"

namespace arc::detail {

using Iv = ByteArray<16>;

std::size_t key_size(Cipher cipher);

struct CipherTask {
  Iv iv;
  Bytes in;
  std::uint8_t* out;  ///< the same memory as `in`, or apart from it
};

/// Does for each task what a fresh `Keystream` would. OFB chains are run several at once.
void apply_cipher_many(Cipher cipher, Bytes key, std::span<const CipherTask> tasks);

/// How many tasks `apply_cipher_many` needs at a time for its full speed.
std::size_t cipher_lanes(Cipher cipher);

}  // namespace arc::detail
