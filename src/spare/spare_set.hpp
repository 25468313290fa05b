#pragma once

#include <map>

#include "spare/group.hpp"

namespace arc::detail {

/// A file that was taken for a spare, and is of no use to this archive.
struct UnusableSpare {
  enum class Reason { damaged, newer, foreign, stale, other_cut };

  Object object;
  Reason reason;

  /// "it belongs to another archive", and so on.
  std::string cause() const;
};

/// The spares beside an archive or named with it, sorted into those that fit it and the rest.
class SpareSet {
 public:
  /// Reads the text of each. `volumes` must outlive it.
  SpareSet(const Volumes& volumes, const Parameters& parameters);

  /// Nothing if no spare fits.
  const std::optional<SpareOrder>& order() const { return order_; }
  /// By number. A group that has lost all of its spares is not here.
  const std::map<std::uint32_t, SpareGroup>& groups() const { return groups_; }
  const std::vector<UnusableSpare>& unusable() const { return unusable_; }
  /// The name that it has, or else should have. Needs an order.
  std::string name_of(std::uint32_t spare) const;

 private:
  std::optional<SpareOrder> order_;
  std::map<std::uint32_t, SpareGroup> groups_;
  std::vector<UnusableSpare> unusable_;
};

/// Whether the storage shows that any of these chunks, which are in order, has been written again.
bool was_written_again(const Volumes& volumes, const Parameters& parameters, const SparePlan& plan,
                       const std::vector<CoveredChunk>& chunks);

}  // namespace arc::detail
