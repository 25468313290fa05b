#pragma once

#include "base/secret.hpp"
#include "crypto/stream.hpp"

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

/// GMAC on the kernel for GHASH, which must be there. The caller wipes the stack afterwards.
class KernelGmac {
 public:
  explicit KernelGmac(Bytes key);

  const ByteArray<16>& hash_key() const { return hash_key_; }
  /// `same_hash` is the task's message, of which some first blocks may have been folded.
  void finish(const GmacTask& task, Bytes same_hash);

 private:
  std::unique_ptr<BlockStream> aes_;
  Secret<16> hash_key_;
};

}  // namespace arc::detail
