#pragma once

#include "io/file.hpp"
#include "volume/volumes.hpp"

namespace arc::detail {

/// Changes an archive's files in place, and keeps other updaters out while it lives.
class Updater {
 public:
  /// `alternative` is the hint for storage that cannot be changed.
  Updater(const Volumes& volumes, const std::string& alternative);

  /// Writes only the sectors that differ, so that a torn write cannot spoil what was right.
  /// `old_crc` is that of the bytes there, for a caller who read them some time ago.
  void patch(Location at, Bytes bytes, std::optional<std::uint64_t> old_crc = {});
  std::uint64_t size_of(std::size_t part) { return open(part).size(); }
  /// Makes all that was written durable.
  void sync();

 private:
  File& open(std::size_t part);

  const Volumes& volumes_;
  std::string alternative_;
  std::optional<File> lock_;
  std::optional<File> file_;
  std::size_t part_ = 0;
  bool unsynced_ = false;
};

}  // namespace arc::detail
