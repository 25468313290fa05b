#pragma once

#include <functional>
#include <vector>

#include "arc/io.hpp"

namespace arc::detail {

/// A source that gathers its bytes from many files. It cannot seek, but it can hand out its next
/// bytes unread, so that the writer's threads read them side by side.
class GatheringSource : public Source {
 public:
  /// Does the reading, on any thread, before the source ends.
  using Fetch = std::function<void()>;

  /// Takes the next bytes for these places. Gives nothing, and takes nothing, unless more follow.
  virtual Fetch take_unread(std::vector<MutableBytes> places) = 0;
  /// Roughly how much it holds, or 0. This may take long.
  virtual std::uint64_t estimate_size() = 0;

  // These are known once all of it has been read.

  /// How many files changed or could not be read.
  virtual std::uint64_t spoiled_files() const = 0;
  virtual bool has_only_folders() const = 0;
};

}  // namespace arc::detail
