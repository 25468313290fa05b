#pragma once

#include <array>
#include <atomic>
#include <future>

#include "io/piece_ring.hpp"
#include "io/write_back.hpp"

namespace arc::detail {

/// Writes a regular file, and leaves holes for long runs of zeros. The page cache takes one write
/// to a file at a time, and a fast disk outruns that. So all but the start of a large output goes
/// around it, in pieces that are written while the next are made.
class DiskWriter {
 public:
  enum class Kind {
    /// New, and seen by nobody until it is whole. Its pieces are written side by side.
    unseen,
    /// An inherited file. Its flags are left alone, and at every moment the file and the
    /// offset are what plain writes of some prefix would have left.
    shared,
  };

  /// `file` and `name` must outlive it.
  DiskWriter(const os::File& file, const std::string& name, Kind kind)
      : file_(file), name_(name), kind_(kind) {}

  /// A piece that fails shows only in a later call, and then `flush` fails too.
  void write(Bytes bytes);
  /// Afterwards the file holds exactly what was written.
  void flush();
  /// Flushes, and waits for the disk.
  void sync();

 private:
  static constexpr std::size_t cached_start = 32 * MiB;
  static constexpr std::size_t piece_size = PieceRing::piece_size;
  static constexpr std::size_t pieces = 2;

  void begin();
  Bytes write_through_cache(Bytes bytes);
  void go_direct();
  Bytes gather(Bytes bytes);
  void send_piece(std::uint64_t number);
  void extend_ahead();

  void put_at(std::uint64_t offset, Bytes bytes);
  void put_next(std::uint64_t offset, Bytes bytes, bool direct);
  bool skip_zeros(std::size_t count) const;
  Bytes write_directly(Bytes bytes) const;
  std::uint64_t next_offset() const;

  const os::File& file_;
  const std::string& name_;
  Kind kind_;
  bool begun_ = false;
  bool appends_ = false;
  std::uint64_t offset_ = 0;  ///< in the file, of the next byte given
  std::uint64_t direct_from_ = 0;
  std::uint64_t extended_to_ = 0;
  std::atomic<bool> has_holes_ = false;
  WriteBack write_back_;
  os::File direct_;                ///< a shared file, opened again
  std::optional<PieceRing> ring_;  ///< while writes are direct
  /// Each keeps its failure. They are destroyed before the memory, and that waits for them.
  std::array<std::shared_future<void>, pieces> writes_;
};

}  // namespace arc::detail
