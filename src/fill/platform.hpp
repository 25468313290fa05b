#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arc/io.hpp"

// What filling asks of the system beyond POSIX. Where a call is missing, each does nothing, and
// says so.
namespace arc::detail {

/// A file with no name in `directory`, or -1 with errno set: EOPNOTSUPP if there are none here.
int open_nameless_in(int directory);
/// Opens a subdirectory, never through a symlink, so that reading it leaves its access time alone.
int open_subdirectory(int parent, const std::string& name);
/// Whether both are reached through one mount.
bool same_mount(int first, int second);
/// Whether both lie on one filesystem, through whichever mounts and subvolumes.
bool same_filesystem(int first, int second);

/// Starts to write `range` out, and waits for all that lies before it. Returns an errno, or 0.
int write_behind(int file, Range range);
/// Drops the file's clean pages.
void evict_from_cache(int file);
/// Allocates blocks and nothing more than was asked for. Returns an errno, or 0.
int allocate_blocks(int file, Range range);
bool punch_hole(int file, Range range);
/// Returns an errno, or 0.
int sync_filesystem(int file);
/// Runs `action` once on each processor that the process may use.
void on_each_processor(const std::function<void()>& action);

using ExtentVisitor = std::function<void(Range on_device)>;
struct FileExtent {
  Range on_device;
  std::uint64_t in_file = 0;
  bool written = false;  ///< otherwise it is only allocated
};
using FileExtentVisitor = std::function<void(const FileExtent& extent)>;
/// Lists the filesystem's free extents, its hidden reserve included. False if it cannot tell.
bool visit_free_extents(int file, const ExtentVisitor& visit);
/// Lists the extents of a synced file. False if the filesystem cannot tell.
bool visit_file_extents(int file, const FileExtentVisitor& visit);

struct FilesystemFacts {
  enum class Kind { ext, xfs, btrfs, zfs, fat, ntfs, memory, other };
  Kind kind = Kind::other;
  /// A directory under /sys for the device that holds it, or nothing.
  std::string device;
  /// On xfs alone.
  std::uint64_t journal_size = 0;
  /// On xfs: the files to create so that every inode that is allocated but free is taken.
  std::uint64_t spare_inodes = 0;
  /// On btrfs: the free part of the space set aside for metadata.
  std::uint64_t spare_metadata = 0;
};
FilesystemFacts examine_filesystem(int file);
/// The room that NTFS has given its table of files, from the top of the mount. 0 on any other.
std::uint64_t ntfs_table_size(int top);

struct DeviceFacts {
  std::string model;
  std::string serial;
  std::string firmware;
  std::optional<bool> flash;
  /// Certainly a drive, with no volume manager or hypervisor in between.
  bool physical = false;
  /// The devices that it is a part of, or is made of. A drive has none.
  std::vector<std::string> lies_on;
  std::size_t sector_size = 512;  ///< the least that it can write
  /// The bytes that it discards at a time, or 0 if it does not discard.
  std::uint64_t discard_unit = 0;
};
/// The directory under /sys for a block device, or nothing.
std::string device_directory(dev_t device);
DeviceFacts examine_device(const std::string& directory);
/// Another process or a loop device that has this device open, or a partition of it, or the disk
/// that it is part of. Those that the kernel has claimed make an exclusive open fail instead.
std::optional<std::string> find_device_user(const std::string& directory);
/// Whether the ext4 on this device is known to have a journal.
bool has_ext_journal(const std::string& directory);
/// How many fast commits the ext4 on this device has made.
std::uint64_t fast_commits_so_far(const std::string& directory);
/// The first line of a small file, trimmed, or nothing.
std::string read_attribute(const std::string& path);

}  // namespace arc::detail
