#pragma once

#include "base/pool.hpp"
#include "scan/mender.hpp"

namespace arc::detail {

/// How far to go with each frame.
enum class Depth { checksum, tag, plaintext };

/// The parallel part of reading. It judges each record by itself, and turns those that fail into
/// garbage. Whether a sound frame stands in its right place is for `FrameSelector` to say.
class Checker {
 public:
  /// `key` may be null only at `Depth::checksum`.
  /// With `forgets`, an intact frame of a file gives up its bytes, and `read_again` gets them back.
  /// To hold each group until its parity has come would cost a sixth of the speed.
  Checker(const Parameters& parameters, Depth depth, const FileKey* key, const Mender* mender,
          bool forgets = false)
      : parameters_(parameters), depth_(depth), key_(key), mender_(mender), forgets_(forgets) {}

  bool authenticates() const { return depth_ != Depth::checksum; }
  void check(Batch& batch);
  /// Gives a frame its bytes, if it has forgotten them. False if they no longer pass the CRC.
  bool read_again(Record& frame, const Volumes& volumes);
  /// For a data frame that has let go of `opened`. `keys` is kept from call to call.
  std::optional<OpenedFrame> open_again(Record frame, const Volumes& volumes,
                                        std::optional<ChunkKeys>& keys);

 private:
  void check_crc(Record& record);
  void lend_memory(Record& frame);
  bool may_forget(const Record& record) const;
  void open_all(Batch& batch);
  void open(std::span<Record* const> frames, const ChunkKeys& keys);

  const Parameters& parameters_;
  Depth depth_;
  const FileKey* key_;
  const Mender* mender_;
  bool forgets_;
  FrameOpener opener_{parameters_};
  Pool<Buffer> frames_;  ///< each thread's heap would keep a group's worth of what is freed
};

}  // namespace arc::detail
