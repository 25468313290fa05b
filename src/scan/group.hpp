#pragma once

#include "scan/checker.hpp"
#include "scan/frame_selector.hpp"

namespace arc::detail {

/// Takes the frames of one parity group that arrived, in order, and adds those that can be rebuilt.
/// With a key, a rebuilt frame must pass its tag, and parity that disagrees with authentic data is
/// replaced. With none, it must agree with all the parity that is left. `recompute` checks the
/// parity even if no frame is lost.
void complete_group(std::vector<Arrival>& group, const Parameters& parameters, Checker& checker,
                    const Volumes& volumes, bool recompute);

}  // namespace arc::detail
