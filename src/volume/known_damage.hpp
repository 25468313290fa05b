#pragma once

#include <mutex>

#include "base/range_set.hpp"

namespace arc::detail {

/// What reading has found out about one archive's storage, so that it need not find out again: on a
/// dying disk, each failed read takes seconds. Safe to share among threads.
class KnownDamage {
 public:
  enum class Kind {
    unreadable,  ///< sectors that the device refuses
    frameless,   ///< offsets at which no sound frame starts
  };

  void add(Kind kind, std::size_t part, Range stored) {
    const std::lock_guard lock(mutex_);
    places_[{kind, part}].add(stored);
  }

  /// As `RangeSet::next`.
  Range next(Kind kind, std::size_t part, std::uint64_t offset) const {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find({kind, part});
    return found == places_.end() ? RangeSet().next(offset) : found->second.next(offset);
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<Kind, std::size_t>, RangeSet> places_;
};

/// `file`, but it fails at once for a sector that has failed before.
std::shared_ptr<const RandomSource> sparing_bad_sectors(std::shared_ptr<const RandomSource> file,
                                                        std::shared_ptr<KnownDamage> known,
                                                        std::size_t part);

}  // namespace arc::detail
