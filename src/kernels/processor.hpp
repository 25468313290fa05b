#pragma once

#include <cstddef>

namespace arc::detail {

/// What both the processor and the operating system support. Each flag includes the older
/// instructions that its kernel also needs. All are false on anything but x86-64.
struct Processor {
  bool aes_ni = false;
  bool avx = false;
  bool avx2 = false;
  bool avx512 = false;  ///< F, VL and BW
  bool sha_ni = false;
  bool vaes = false;
  bool vpclmulqdq = false;
  /// How many messages it pays to interleave with SHA-NI.
  std::size_t sha_ni_lanes = 1;
};

const Processor& this_processor();

/// `vzeroupper`, where there is one.
void clear_upper_vector_halves();

/// Zeroes every vector register that a kernel may have left a secret in.
void clear_vector_registers();

}  // namespace arc::detail
