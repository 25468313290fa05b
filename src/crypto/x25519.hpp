#pragma once

#include <optional>

#include "base/secret.hpp"

namespace arc::detail {

using PublicKey = ByteArray<32>;

/// `secret` has 32 bytes.
PublicKey x25519_public_key(Bytes secret);
/// Nothing if the result is all zeros, as a point of low order gives.
std::optional<Secret<32>> x25519_shared_secret(Bytes secret, Bytes public_key);

}  // namespace arc::detail
