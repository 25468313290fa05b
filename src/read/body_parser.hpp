#pragma once

#include "frame/seal.hpp"

namespace arc::detail {

struct Block {
  std::uint64_t offset = 0;  ///< in the archive's plaintext
  std::uint32_t plaintext_size = 0;
  ByteVector compressed;  ///< empty if it was not wanted
};

class BodyListener {
 public:
  virtual ~BodyListener() = default;
  virtual bool wants(Range plaintext) const = 0;
  virtual void on_block(Block block) = 0;
  /// The table has agreed with all the labels that were seen.
  virtual void on_archive_end(std::uint64_t plaintext_size) = 0;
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

  void feed(const Prefix& prefix, Bytes text);

 private:
  enum class State { searching, label, block, table, after_table };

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

  std::optional<ChunkKeys> keys_;
  std::uint32_t chunk_ = 0;
  std::uint32_t next_frame_ = 0;
  State state_ = State::searching;
  ByteVector held_;  ///< the start of a label or table, or the end of what was searched
  std::vector<Label> labels_;
  bool after_gap_ = false;  ///< blocks may be missing before the next label
  Block block_;
  std::size_t remaining_ = 0;  ///< of the block, or the size of the table
  bool block_is_wanted_ = false;
  std::uint64_t chunk_plaintext_ = 0;
};

}  // namespace arc::detail
