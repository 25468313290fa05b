#pragma once

#include "fill/filler_files.hpp"

// The steps that reach what writing until the disk is full does not, in the order of their use.
namespace arc::detail {

/// Overwrites deleted names in the user's directories, all over the mount.
void reuse_name_slots(const FillSite& site);
/// Has ext4 give up the free blocks that it holds, for each processor, for future small files.
void release_set_aside_blocks(const FillSite& site);
/// How much it holds so. Its count of free blocks has these, and its map has not.
std::uint64_t set_aside_bytes(const Space& space, Coverage& coverage);
/// Overwrites the free blocks that the filesystem kept back from a drained hoard.
void move_reserve(const FillSite& site, FillerFiles& fillers, Coverage& coverage);
/// Whether blocks that record a file's extents may be taken and freed again without being written
/// over. xfs keeps them in its journal for as long as it can.
bool leaves_own_blocks_unwritten(const FillSite& site);
/// Overwrites those blocks, once the hoard is gone.
void mop_up(const FillSite& site, Coverage& coverage);
/// Overwrites free inodes, and then the journal.
void overwrite_metadata(const FillSite& site);

}  // namespace arc::detail
