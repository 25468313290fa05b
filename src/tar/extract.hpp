#pragma once

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/keys.hpp"
#include "tar/choice.hpp"
#include "tar/folder_target.hpp"

namespace arc::tar {

struct ExtractOptions {
  Choice choice;
  FolderOptions folder;
  /// If set, it gets the files' contents one after another, and no folder is used.
  Sink* contents = nullptr;
};

/// Restores the chosen members, in the order of storage. What costs only some of them goes to
/// `troubles`. Without patterns, all of the archive is checked. From a pipe, it throws if a
/// signature that was asked for does not hold in the end: the folder is then as it was, and
/// `contents` is not to be trusted.
void extract(const Archive& archive, const Keys& keys, ExtractOptions options,
             const Context& context, Troubles& troubles);

}  // namespace arc::tar
