#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace arc::detail {

using Digest = ByteArray<32>;

Digest sha256(Bytes message);
Digest hmac_sha256(Bytes key, Bytes message);

struct HmacTask {
  Bytes message;
  std::uint8_t* tag;  ///< receives 32 bytes, apart from every message
};

/// HMAC-SHA256 of independent messages under one key. Neighbours of equal length are hashed at once
/// where the processor gains by it.
void hmac_sha256_many(Bytes key, std::span<const HmacTask> tasks);

/// How many frames to hand the `_many` functions at a time to keep the chosen kernels' lanes full.
std::size_t hmac_lanes();

}  // namespace arc::detail
