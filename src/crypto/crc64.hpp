#pragma once

#include "arc/io.hpp"

namespace arc::detail {

/// CRC-64/XZ: that of "123456789" is 0x995dc9bbdf1939fa. `before` is the CRC of what came first.
std::uint64_t crc64(Bytes bytes, std::uint64_t before = 0);

/// Call after ISA-L, which may leave the vector registers in a state that stalls SHA-NI.
void settle_vector_registers();

}  // namespace arc::detail
