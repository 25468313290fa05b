#pragma once

#include <memory>

#include "arc/algorithms.hpp"
#include "arc/io.hpp"

namespace arc::detail {

/// Turns one block into one zstd or LZ4 frame, and back. It keeps its working memory between
/// calls, so use one for each thread.
class Codec {
 public:
  virtual ~Codec() = default;
  /// Returns the size written. `out` must have the room that the format allows a block.
  virtual std::size_t compress(Bytes plaintext, MutableBytes out) = 0;
  /// False unless `block` is exactly one frame that yields exactly `out.size()` bytes.
  virtual bool decompress(Bytes block, MutableBytes out) = 0;
};

std::unique_ptr<Codec> make_codec(Compression compression, int level);

}  // namespace arc::detail
