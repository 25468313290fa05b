#pragma once

#include "scan/mender.hpp"

namespace arc::detail {

/// How far to go with each frame.
enum class Depth { checksum, tag, plaintext };

/// The parallel part of reading. It judges each record by itself, and turns those that fail into
/// garbage. Whether a sound frame stands in its right place is for `FrameSelector` to say.
class Checker {
 public:
  /// `key` may be null only at `Depth::checksum`.
  Checker(const Parameters& parameters, Depth depth, const FileKey* key, const Mender* mender)
      : parameters_(parameters), depth_(depth), key_(key), mender_(mender) {}

  bool authenticates() const { return depth_ != Depth::checksum; }
  void check(Batch& batch);

 private:
  void check_crc(Record& record) const;
  void open(std::span<Record* const> frames, const ChunkKeys& keys);

  const Parameters& parameters_;
  Depth depth_;
  const FileKey* key_;
  const Mender* mender_;
  FrameOpener opener_{parameters_};
};

}  // namespace arc::detail
