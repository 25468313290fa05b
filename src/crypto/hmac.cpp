#include "crypto/hmac.hpp"

#include "crypto/guarded.hpp"
#include "crypto/sha256.hpp"
#include "kernels/dispatch.hpp"

namespace arc::detail {
namespace {

/// RFC 2104: the key, or its hash if it is too long, filled up to a block and XORed with `pad`.
Secret<sha256_block_size> padded_hmac_key(Bytes key, std::uint8_t pad) {
  Secret<sha256_block_size> block;
  if (key.size() > block.size()) {
    const HmacTask task{key, block.data()};
    sha256_many({}, {&task, 1});
  } else {
    copy_bytes(key, block.data());
  }
  for (std::uint8_t& byte : block) byte ^= pad;
  return block;
}

}  // namespace

Digest sha256(Bytes message) {
  Digest digest{};
  const HmacTask task{message, digest.data()};
  sha256_many({}, {&task, 1});
  wipe_stack_below();
  return digest;
}

Digest hmac_sha256(Bytes key, Bytes message) {
  Digest tag{};
  const HmacTask task{message, tag.data()};
  hmac_sha256_many(key, {&task, 1});
  return tag;
}

void hmac_sha256_many(Bytes key, std::span<const HmacTask> tasks) {
  const Secret<sha256_block_size> inner_key = padded_hmac_key(key, 0x36);
  const Secret<sha256_block_size> outer_key = padded_hmac_key(key, 0x5c);
  // Each tag holds its inner hash for a while.
  sha256_many(inner_key, tasks);
  for (const HmacTask& task : tasks) {
    const HmacTask outer{{task.tag, sizeof(Digest)}, task.tag};
    sha256_many(outer_key, {&outer, 1});
  }
  wipe_stack_below();
}

std::size_t hmac_lanes() {
  return kernels().sha256.lanes;
}

}  // namespace arc::detail
