#pragma once

#include "write/chunk_files.hpp"
#include "write/guarded_input.hpp"

namespace arc::detail {

struct ResumedSet {
  ChunkFiles& files;
  /// Gives the files of an archive that is to replace this one. It is unset for a successor.
  std::function<ChunkFiles&()> open_successor = {};
  /// For a successor: the archive that it replaces may have lost a slot since it was begun.
  bool may_have_removed_slot = false;
};

/// Finishes the set, or writes it again under a new file key. Unless the destination says
/// `overwrite`, nothing that is stored goes before it has been compared with the input.
Receipt resume_archive(GuardedInput& input, const Destination& destination, const ResumedSet& set,
                       const Keys& keys, const WriteOptions& wanted, const Context& context);

}  // namespace arc::detail
