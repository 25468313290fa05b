#pragma once

#include "crypto/hmac.hpp"

namespace arc::detail {

/// Writes to each task's tag the SHA-256 of `prefix` and then its message. The prefix is empty or
/// one block of 64 bytes. A message may be the memory of its own tag.
void sha256_many(Bytes prefix, std::span<const HmacTask> tasks);

}  // namespace arc::detail
