#pragma once

#include "write/guarded_input.hpp"

namespace arc::detail {

/// `encrypt` to a file for each chunk: a new set, the rest of one, or one in place of another.
Receipt encrypt_split(GuardedInput& input, const Destination& destination, const Keys& keys,
                      const WriteOptions& options, const Context& context);

}  // namespace arc::detail
