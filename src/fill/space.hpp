#pragma once

#include <string>

#include "arc/error.hpp"
#include "fill/platform.hpp"
#include "fill/run.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::detail {

inline bool means_no_room(int error) {
  return error == ENOSPC || error == EDQUOT;
}

struct SpaceCounts {
  std::uint64_t block = 0;
  std::uint64_t total = 0;
  std::uint64_t free = 0;       ///< with root's reserve
  std::uint64_t available = 0;  ///< without it
  /// Unset where the filesystem keeps no count.
  std::optional<std::uint64_t> free_inodes;
};

/// The filesystem that is being filled, through a directory on it.
class Space {
 public:
  /// Also describes it in the run's report, and asks before the root filesystem is filled.
  Space(FillRun& run, std::string path);

  const std::string& path() const { return path_; }
  int directory() const { return directory_.get(); }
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
  Descriptor directory_;
  FilesystemFacts facts_;
  std::uint64_t reserve_;
  std::uint64_t unsynced_room_ = Range::to_end;
};

}  // namespace arc::detail
