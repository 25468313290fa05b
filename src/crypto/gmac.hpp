#pragma once

#include "base/bytes.hpp"

namespace arc::detail {

inline constexpr std::size_t gmac_key_size = 32;
inline constexpr std::size_t gmac_size = 16;
using GmacIv = ByteArray<12>;

struct GmacTask {
  GmacIv iv;
  Bytes message;
  std::uint8_t* tag;  ///< receives `gmac_size` bytes
};

/// AES-256 GMAC (SP 800-38D) of independent messages under one key.
void gmac_many(Bytes key, std::span<const GmacTask> tasks);

}  // namespace arc::detail
