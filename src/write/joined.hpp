#pragma once

#include "write/guarded_input.hpp"

namespace arc::detail {

/// `encrypt` to one file or stream: a new archive, or one in place of a file or of a set.
Receipt encrypt_joined(GuardedInput& input, const Destination& destination, const Keys& keys,
                       const WriteOptions& options, const Context& context);

}  // namespace arc::detail
