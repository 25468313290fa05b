#pragma once

#include <functional>

#include "spare/spare_set.hpp"

namespace arc::detail {

struct HealingOptions {
  /// Stands in for each header copy that is not intact. If empty, they are given as they are.
  ByteVector header = {};
  /// Told once of each file that is given otherwise than it is stored.
  std::function<void(const std::string& name)> on_heal = {};
};

/// The files of `stored` as they were written, as far as the spares can rebuild them, with the lost
/// ones among them. Nothing in them is trusted any more than the stored bytes are.
std::unique_ptr<Volumes> healed_volumes(const Volumes& stored,
                                        std::shared_ptr<const SpareSet> spares,
                                        HealingOptions options);

}  // namespace arc::detail
