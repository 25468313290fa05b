#pragma once

#include <array>
#include <future>

#include "base/buffer.hpp"
#include "base/sizes.hpp"
#include "io/descriptor.hpp"

namespace arc::detail {

/// Keeps the disk busy while the rest is still being made, so that the last sync is short.
class WriteBack {
 public:
  void add(const Descriptor& file, std::size_t count);

 private:
  std::uint64_t written_ = 0;
  std::uint64_t started_ = 0;
};

/// Fills a new file from its start. The page cache takes one write to a file at a time, and a fast
/// disk outruns that. So all but the start of a large file goes around it, several pieces at once.
class DiskWriter {
 public:
  static constexpr std::size_t cached_start = 32 * MiB;
  static constexpr std::size_t piece_size = 2 * MiB;

  /// Both must outlive it.
  DiskWriter(const Descriptor& file, const std::string& name) : file_(file), name_(name) {}

  /// A direct write that fails shows only in a later call, and then `finish` fails too.
  void write(Bytes bytes);
  /// Afterwards the file holds exactly what was written, and is ready to be synced.
  void finish();

 private:
  static constexpr std::size_t pieces = 4;

  Bytes write_through_cache(Bytes bytes);
  Bytes gather(Bytes bytes);
  void allocate_ahead();
  void go_direct();
  MutableBytes present_piece() const;

  const Descriptor& file_;
  const std::string& name_;
  WriteBack write_back_;
  std::uint64_t size_ = 0;
  std::uint64_t allocated_ = cached_start;
  Buffer memory_;
  MutableBytes ring_;  ///< the pieces; empty until writes are direct
  /// Each keeps its failure. They are destroyed before the memory, and that waits for them.
  std::array<std::shared_future<void>, pieces> writes_;
};

}  // namespace arc::detail
