#pragma once

#include <memory>
#include <vector>

#include "fill/coverage.hpp"
#include "fill/noise_file.hpp"
#include "fill/scratch.hpp"

namespace arc::detail {

/// What the steps that work on free space share.
struct FillSite {
  FillRun& run;
  Space& space;
  Scratch& scratch;
};

/// The nameless files that hold the free space. However the process ends, they go with it.
class FillerFiles {
 public:
  /// Where to write in the space that is taken.
  enum class Write { everywhere, where_unreached };

  FillerFiles(const FillSite& site, Coverage& coverage, Write write = Write::everywhere);
  Write write() const { return write_; }

  /// Takes all the space there is, and syncs. With `verify`, then reads it back.
  void drain(bool verify = false);
  /// Drains, asking for `request` bytes at a time where the filesystem heeds that.
  void retake(std::size_t request);
  /// Takes `amount` bytes a block at a time, in small files, which go where small files went.
  void take_crumbs(std::uint64_t amount);
  /// Gives back about `amount` bytes as holes spread over all that is held. False if it cannot.
  bool scatter_holes(std::uint64_t amount, std::uint64_t hole, unsigned round);
  /// Gives back about `amount` bytes that lie together on the device, at a `position` from 0 to 1
  /// among all that is held. False if it cannot.
  bool open_gap(std::uint64_t amount, double position);
  /// Gives back up to `amount` bytes from the end of a file, which works everywhere.
  void cut(std::uint64_t amount);
  /// Gives back everything.
  void release();

 private:
  /// Null if there is no room for one.
  NoiseFile* add_file();
  /// Takes most of a filesystem that is in memory.
  void drain_side_by_side();
  /// Fills a new file, or several where files have a size limit. Returns the bytes gained.
  std::uint64_t drain_once(bool exactly);
  NoiseFile::Stop grow(NoiseFile& file, std::uint64_t length);
  std::uint64_t settle_last();
  bool park_last();

  FillSite site_;
  Coverage& coverage_;
  Write write_;
  std::size_t most_open_;
  std::size_t request_;
  bool verifying_ = false;
  std::vector<NoiseFile> files_;
  /// Files that are closed, and still hold their space.
  std::vector<std::shared_ptr<void>> parked_;
};

}  // namespace arc::detail
