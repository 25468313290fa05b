#pragma once

#include "os/file.hpp"

namespace arc::detail {

/// For a long write through the page cache. It keeps the disk busy while the rest is still being
/// made, so that the last sync is short, and drops from the cache what has reached the disk.
class WriteBack {
 public:
  /// Call it after each write at the file's own position.
  void add(const os::File& file, std::size_t count);
  /// Call it after the last sync.
  void finish(const os::File& file) const;

 private:
  std::uint64_t unstarted_ = 0;
  Range started_{0, 0};
};

}  // namespace arc::detail
