#pragma once

#include <memory>

#include "base/buffer.hpp"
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
  const FileKey* origin() const { return origin_; }
  Bytes cipher_key(Cipher cipher) const;
  Bytes mac_key() const { return Bytes(keys_).subspan(32, 32); }
  Bytes marker() const { return Bytes(keys_).subspan(64, marker_size); }
  Bytes gmac_key() const { return Bytes(keys_).last(32); }

 private:
  const FileKey* origin_;  ///< only ever compared
  std::uint32_t chunk_;
  Nonce nonce_;
  /// HKDF's first 80 bytes are the same whether or not it goes on, and only GMAC needs the rest.
  Secret<112> keys_;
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

/// A data frame whose tag has passed. Only `open` makes one, and only `Gate` sees its text.
class OpenedFrame {
 public:
  struct Task {
    MutableBytes stored;
    /// Room for the frame's text, which may be where its ciphertext is. Null checks the tag alone.
    std::uint8_t* text = nullptr;
    std::shared_ptr<Buffer> memory;  ///< holds that room
  };

  /// Believes nothing but the stored bytes. It gives nothing for those that are not authentic.
  static std::vector<std::optional<OpenedFrame>> open(const Parameters& parameters,
                                                      const ChunkKeys& keys,
                                                      std::span<const Task> tasks);

  const Prefix& prefix() const { return prefix_; }
  Bytes tag() const { return tag_; }

 private:
  friend class Gate;
  OpenedFrame(const ChunkKeys& keys, const Prefix& prefix, Bytes tag, const Task& task);

  const FileKey* origin_;
  Prefix prefix_;
  ByteArray<tag_size> tag_{};
  Bytes text_;
  std::shared_ptr<Buffer> memory_;
};

}  // namespace arc::detail
