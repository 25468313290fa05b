#pragma once

#include <memory>

#include "base/secret.hpp"
#include "format/blocks.hpp"
#include "format/prefix.hpp"
#include "keys/slots.hpp"

// Sealing and opening data frames: pure functions of keys, position and bytes.
namespace arc::detail {

/// The keys of one attempt at one chunk.
class ChunkKeys {
 public:
  ChunkKeys(const FileKey& file_key, const Parameters& parameters, const Prefix& prefix);

  bool serves(const Prefix& prefix) const {
    return prefix.chunk == chunk_ && prefix.nonce == nonce_;
  }
  Bytes cipher_key(Cipher cipher) const;
  Bytes mac_key() const { return Bytes(keys_).subspan(32, 32); }
  Bytes marker() const { return Bytes(keys_).last(marker_size); }

 private:
  std::uint32_t chunk_;
  Nonce nonce_;
  Secret<64 + marker_size> keys_;
};

struct FrameView {
  Prefix prefix;
  MutableBytes stored;  ///< from the prefix to the CRC

  MutableBytes text() const { return stored.subspan(prefix_size, prefix.length); }
  /// What parity covers: the payload and the tag.
  MutableBytes shard() const {
    return stored.subspan(prefix_size, stored.size() - prefix_size - crc_size);
  }
};

/// How many frames to work on at a time: enough to fill the kernels' lanes, and no more, so that
/// they stay in the cache.
std::size_t frames_per_batch(const Parameters& parameters);

/// Each frame holds its plaintext in `text()`. This encrypts it, and fills in all the rest.
void seal_frames(const Parameters& parameters, const ChunkKeys& keys,
                 std::span<const FrameView> frames);

/// For each frame, whether its tag and its padding are right.
std::vector<bool> authenticate_frames(const ChunkKeys& keys, std::span<const FrameView> frames);

/// Takes authentic frames, and for each the place for its plaintext, which may be its own `text()`.
void decrypt_frames(const Parameters& parameters, const ChunkKeys& keys,
                    std::span<const FrameView> frames, std::span<std::uint8_t* const> plaintexts);

}  // namespace arc::detail
