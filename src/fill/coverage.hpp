#pragma once

#include <optional>
#include <vector>

#include "os/file.hpp"

namespace arc::detail {

/// A set of bytes, as runs.
class ExtentSet {
 public:
  void add(Range extent);
  /// The parts of `extent` that are not in the set.
  std::vector<Range> missing(Range extent);
  std::size_t runs() const { return runs_.size(); }

 private:
  void merge();

  std::vector<Range> runs_;
  std::size_t merged_ = 0;  ///< so many at the front are in order and apart
};

/// Which places on the device a pass has overwritten, where the kernel tells.
class Coverage {
 public:
  /// `directory` is any on the filesystem, and must stay open.
  Coverage(const os::File& directory, bool kernel_tells)
      : directory_(directory), known_(kernel_tells) {}

  /// Adds what a synced file holds.
  void add(const os::File& file);
  /// The parts of a file that lie where nothing was written yet.
  std::vector<Range> unwritten_parts(const os::File& file);
  /// The free space that was never overwritten.
  std::optional<std::uint64_t> unreached();
  /// All the free space that the last call of `unreached` found in the map.
  std::uint64_t mapped_free() const { return mapped_free_; }

 private:
  const os::File& directory_;
  bool known_;
  ExtentSet written_;
  std::uint64_t mapped_free_ = 0;
};

}  // namespace arc::detail
