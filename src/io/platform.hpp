#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>

#include "arc/io.hpp"

// The calls that only Linux has. Elsewhere, and under ARC_POSIX_ONLY, each falls back on POSIX,
// does nothing, or fails with ENOTSUP. Like system calls, they return -1 and set errno.
namespace arc::detail::platform {

/// Both ends are closed on exec.
int open_pipe(std::array<int, 2>& ends);
/// Gives a pipe more room, so that its two sides wake each other less often.
void enlarge_pipe(int descriptor);
/// Reads what a pipe holds now. A result of 0 does not prove the end.
ssize_t read_without_waiting(int descriptor, MutableBytes out);

/// Opens a directory that may be searched but not listed.
int open_unlistable_directory(const char* path);
/// A file with no name, which even `kill -9` cannot leave behind.
int open_unnamed_file(int directory, mode_t mode);
/// Gives that file a name, unless the name is taken.
int link_unnamed_file(int descriptor, int directory, const char* name);
int rename_without_replacing(int directory, const char* from, const char* to);
/// Gives `descriptor` the access control list of `path`, or none if that has none.
int copy_access_list(const char* path, int descriptor);
/// Sends written bytes on their way to the disk, without waiting for them.
void start_write_back(int descriptor, Range range);
/// Turns direct I/O on or off, and returns whether it could.
bool bypass_page_cache(int descriptor, bool bypass);
/// Whether the file's filesystem takes direct writes side by side, and gives up nothing for them.
bool gains_by_direct_writes(int descriptor);
/// Gives the file blocks for `range`, without writing them.
int extend_file(int descriptor, Range range);
/// Frees the blocks of `range`, which then reads as zeros.
void punch_hole(int descriptor, Range range);
/// Opens the same file, with flags and an offset of its own.
int open_again(int descriptor, int flags);
/// Whether the file's filesystem serves direct reads from its disks, and several at once.
bool gains_by_direct_reads(int descriptor);
/// Whether samples of `range` are all in the page cache. The system tells only a process that owns
/// the file or may write it, and for others this is false.
bool is_cached(int descriptor, Range range, std::uint64_t file_size);
/// Drops the pages of `range` that have reached the disk.
void drop_from_cache(int descriptor, Range range);
/// Whether `find_data` can be trusted. ZFS, for one, has taken unwritten data for holes.
bool tells_holes_truly(int descriptor);
/// Where the hole at `offset` ends: at the next data, or at the file's end. It moves the offset.
std::int64_t find_data(int descriptor, std::uint64_t offset);
bool is_mount_point(int directory, const char* name);
bool is_tape(int descriptor);
bool is_read_only_disk(int descriptor);
/// How many sectors of a block device this machine has written or discarded, or 0 if unknown.
std::uint64_t changed_sectors(int descriptor);
void prefer_huge_pages(MutableBytes memory);
/// A nameless file for a little text.
int open_scratch_file();

/// The processors that this process may run on, or 0 if that is unknown.
unsigned allowed_processors();

}  // namespace arc::detail::platform
