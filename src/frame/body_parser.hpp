#pragma once

#include "codec/codec.hpp"
#include "frame/seal.hpp"

namespace arc::detail {

class BodyParser;

/// A compressed block, all of which came in authentic frames, or the end after the last block.
class Block {
 public:
  Range range() const { return range_; }
  bool is_end() const { return is_end_; }
  /// On any thread. False if it is malformed. It does nothing for a block that was not wanted.
  bool decompress(Codec& codec);

 private:
  friend class BodyParser;
  friend class Gate;
  Block(const BodyParser* maker, Range range, bool is_end)
      : maker_(maker), range_(range), is_end_(is_end) {}

  const BodyParser* maker_;
  Range range_;
  bool is_end_;
  ByteVector compressed_;
  Bytes text_;                      ///< once it has decompressed
  std::shared_ptr<Buffer> memory_;  ///< holds the text
};

class BodyListener {
 public:
  virtual ~BodyListener() = default;
  virtual bool wants(Range plaintext) const = 0;
  /// To be decompressed and given back to the gate, in this order.
  virtual void on_block(Block block) = 0;
  /// The chunk's table has agreed with all the labels that were seen.
  virtual void on_table(const SeekTable& /*table*/) {}
  /// The frames are authentic, so it was the writer that broke the rules.
  virtual void on_malformed(std::uint32_t chunk) = 0;
};

std::string describe_malformed(std::uint64_t chunk);

/// Cuts the compressed bodies of chunks into blocks. After a gap in the frames, or a fault, it goes
/// on from the next marker.
class BodyParser {
 public:
  BodyParser(const Parameters& parameters, const FileKey& key, BodyListener& listener)
      : parameters_(parameters), key_(key), listener_(listener) {}

 private:
  friend class Block;
  friend class Gate;
  enum class State { searching, label, block, table, after_table };

  void feed(const Prefix& prefix, Bytes text);
  void start_at(const Prefix& prefix);
  Bytes search(Bytes text);
  Bytes collect(Bytes text, std::size_t size);
  void read_label();
  Bytes read_block(Bytes text);
  void read_table();
  void end_chunk(const Prefix& prefix);
  void malformed();
  Bytes marker() const { return keys_->marker(); }

  const Parameters& parameters_;
  const FileKey& key_;
  BodyListener& listener_;
  mutable Pool<Buffer> texts_;

  std::optional<ChunkKeys> keys_;
  std::uint32_t chunk_ = 0;
  std::uint32_t next_frame_ = 0;
  State state_ = State::searching;
  ByteVector held_;  ///< the start of a label or table, or the end of what was searched
  std::vector<Label> labels_;
  bool after_gap_ = false;  ///< blocks may be missing before the next label
  Block block_{this, {}, false};
  std::size_t remaining_ = 0;  ///< of the block, or the size of the table
  bool block_is_wanted_ = false;
  SeekTable table_;
};

}  // namespace arc::detail
