#pragma once

#include <deque>
#include <mutex>

#include "frame/seal.hpp"
#include "write/input_cutter.hpp"

namespace arc::detail {

/// One attempt at writing a chunk.
struct OpenChunk {
  Prefix prefix;  ///< its number, nonce and link
  ChunkKeys keys;
};

/// A piece of a chunk: of its plaintext, or of its body.
struct ChunkPiece {
  std::shared_ptr<const OpenChunk> chunk;
  InputCutter::Portion portion;
  Ending ending = Ending::none;
};

/// Joins compressed blocks into bodies, with their labels and tables, until they can be cut into
/// frames. One thread may add while another takes.
class BodyQueue {
 public:
  /// Blocks come in order. `plaintext` says what this one was made from.
  void add(const ChunkPiece& plaintext, Bytes compressed);
  /// How many bytes of one body are ready, and whether it ends with them.
  std::pair<std::size_t, bool> ready();
  /// Takes what is ready, or as much of it as `places` hold.
  ChunkPiece take(InputCutter::Places places);

 private:
  struct Body {
    std::shared_ptr<const OpenChunk> chunk;
    ByteVector bytes;
    std::size_t taken = 0;
    SeekTable table;
    Ending ending = Ending::none;
  };

  std::mutex mutex_;
  std::deque<Body> bodies_;
};

}  // namespace arc::detail
