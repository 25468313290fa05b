#pragma once

#include <memory>

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "base/secret.hpp"
#include "crypto/one_pass.hpp"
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
/// they stay in the cache. Beside compressed blocks or whole parity groups, memory allows 8 lanes.
std::size_t frames_per_batch(const Parameters& parameters, bool holds_groups = false);

/// Each frame holds its plaintext in `text()`. This encrypts it, and fills in all the rest.
void seal_frames(const Parameters& parameters, const ChunkKeys& keys,
                 std::span<const FrameView> frames);

/// A data frame whose tag has passed. Only `FrameOpener` makes one, and only `Gate` sees its text.
class OpenedFrame {
 public:
  const Prefix& prefix() const { return prefix_; }
  Bytes tag() const { return tag_; }

 private:
  friend class FrameOpener;
  friend class Gate;
  OpenedFrame(const ChunkKeys& keys, const FrameView& frame);

  const FileKey* origin_;
  Prefix prefix_;
  ByteArray<tag_size> tag_{};
  Bytes text_;
  std::shared_ptr<const Buffer> memory_;  ///< holds the text, and is held only by opened frames
};

/// Believes nothing but the stored bytes, and gives nothing for those that are not authentic. Safe
/// to share among threads.
class FrameOpener {
 public:
  using Frames = std::vector<std::optional<OpenedFrame>>;

  explicit FrameOpener(const Parameters& parameters) : parameters_(parameters) {}

  /// Checks the tags alone. No gate takes these frames.
  Frames check(const ChunkKeys& keys, std::span<const MutableBytes> stored) const;
  /// A caller who gives up the only hold on the frames' `memory` has them decrypted in place.
  /// Otherwise the text goes to new memory. Either way, the caller keeps none that holds it.
  Frames open(const ChunkKeys& keys, std::span<const MutableBytes> stored,
              std::shared_ptr<Buffer> memory);
  /// As `open`, and checks the CRCs while it decrypts. Unless every tag and CRC passes, it gives no
  /// frames, and leaves the stored bytes and the hold on `memory` as they were.
  Frames open_intact(const ChunkKeys& keys, std::span<const MutableBytes> stored,
                     std::shared_ptr<Buffer>& memory);

 private:
  std::vector<SummedTask> place_texts(Frames& opened, std::span<const MutableBytes> stored,
                                      const std::shared_ptr<Buffer>& memory);

  const Parameters& parameters_;
  Pool<Buffer> batches_;
};

}  // namespace arc::detail
