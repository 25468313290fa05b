#pragma once

#include "os/file.hpp"

// What lies under a file: the page cache, the filesystem's blocks, the device. A system that lacks
// one of these calls does nothing, answers no, or fails with `operation_not_supported`.
namespace arc::os {

/// The same file, with a position and a use of the cache of its own. It appends if `file` does.
File open_again(const File& file, Access access);
/// Turns direct I/O on or off, and returns whether it could.
bool bypass_page_cache(const File& file, bool bypass);
/// Whether the file's filesystem takes direct writes side by side, and gives up nothing for them.
bool gains_by_direct_writes(const File& file);
/// Whether the file's filesystem serves direct reads from its disks, and several at once.
bool gains_by_direct_reads(const File& file);
/// Whether samples of `range` are all in the page cache. The system tells only a process that owns
/// the file or may write it, and for others this is false.
bool is_cached(const File& file, Range range, std::uint64_t file_size);
/// Drops the pages of `range` that have reached the disk. A length of 0 goes to the end.
void drop_from_cache(const File& file, Range range = {0, 0});
/// Sends written bytes on their way to the disk, without waiting for them.
void start_write_back(const File& file, Range range);
/// Starts to write out all from `offset` on, and waits for all that lies before it.
std::error_code write_behind(const File& file, std::uint64_t offset);

/// Gives the file blocks for `range` and no more, without writing them. Its size stays.
std::error_code allocate_blocks(const File& file, Range range);
/// The same, but the file grows to hold them.
std::error_code extend_with_blocks(const File& file, Range range);
/// Frees the blocks of `range`, which then reads as zeros.
std::error_code punch_hole(const File& file, Range range);
/// Whether `find_data` can be trusted. ZFS, for one, has taken unwritten data for holes.
bool tells_holes_truly(const File& file);
/// Where the hole at `offset` ends: at the next data, or at the file's end. It moves the position.
std::optional<std::uint64_t> find_data(const File& file, std::uint64_t offset);

struct SpaceCounts {
  std::error_code failure;  ///< if set, the rest is empty
  std::uint64_t block = 0;
  std::uint64_t total = 0;
  std::uint64_t free = 0;       ///< with root's reserve
  std::uint64_t available = 0;  ///< without it
  /// Unset where the filesystem keeps no count.
  std::optional<std::uint64_t> free_inodes;
};
/// Of the filesystem that holds the file.
SpaceCounts count_space(const File& file);
std::error_code sync_filesystem(const File& file);

/// Gives a pipe more room, so that its two sides wake each other less often.
void enlarge_pipe(const File& pipe);
bool is_tape(const File& device);
bool is_read_only_disk(const File& disk);
/// How many sectors of a disk this machine has written or discarded, or 0 if that is unknown.
std::uint64_t changed_sectors(const File& disk);

}  // namespace arc::os
