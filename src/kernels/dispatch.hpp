#pragma once

#include <string_view>

#include "kernels/kernels.hpp"
#include "kernels/processor.hpp"

namespace arc::detail {

/// The kernels for this processor that pass their self-tests, less those named in the environment
/// variable ARC_DISABLE_KERNELS.
Kernels choose_kernels();

/// The table in use, which the first call chooses.
const Kernels& kernels();

/// For tests. No other thread may be using the library.
void use_kernels(const Kernels& table);

/// `processor` as if it lacked the instructions in `names`: a comma-separated list of aes-ni, avx2,
/// sha-ni, vaes and vpclmulqdq, or "all". Other names are ignored.
Processor without_kernels(Processor processor, std::string_view names);

/// The kernels that `processor` can run and that beat the libraries there.
Kernels kernels_for(const Processor& processor);

}  // namespace arc::detail
