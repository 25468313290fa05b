#pragma once

#include "tar/plaintext.hpp"
#include "tar/selection.hpp"
#include "tar/target.hpp"

namespace arc::tar {

/// Restores the chosen members, in the order of storage. What costs only some of them goes to
/// `troubles`. For everything, `plaintext` should be read whole.
void extract(Plaintext& plaintext, Selection& selection, Target& target, Troubles& troubles);

}  // namespace arc::tar
