#pragma once

#include <string>

#include "arc/error.hpp"
#include "fill/device_facts.hpp"
#include "fill/filesystem.hpp"
#include "fill/run.hpp"
#include "os/disk.hpp"

namespace arc::detail {

using os::SpaceCounts;

/// The filesystem that is being filled, through a directory on it.
class Space {
 public:
  /// Also describes it in the run's report, and asks before the root filesystem is filled.
  Space(FillRun& run, std::string path);

  const std::string& path() const { return path_; }
  const os::File& directory() const { return directory_; }
  const FilesystemFacts& facts() const { return facts_; }
  bool is(FilesystemFacts::Kind kind) const { return facts_.kind == kind; }

  SpaceCounts counts() const;
  /// How much a fill is expected to write.
  std::uint64_t capacity() const;
  /// How much may be taken now without touching `FillOptions::reserve`.
  std::uint64_t room() const;
  /// Takes note of what was written, since btrfs counts it only at the next sync.
  void use(std::uint64_t bytes) { unsynced_room_ -= std::min(bytes, unsynced_room_); }
  void sync();
  /// The error for a fill that could write nothing.
  Error nothing_to_fill() const;

 private:
  std::uint64_t counted_room() const;

  std::string path_;
  os::File directory_;
  FilesystemFacts facts_;
  std::uint64_t reserve_;
  std::uint64_t unsynced_room_ = Range::to_end;
};

}  // namespace arc::detail
