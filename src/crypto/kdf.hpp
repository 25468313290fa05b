#pragma once

#include "arc/algorithms.hpp"
#include "base/secret.hpp"

namespace arc::detail {

/// RFC 5869 with SHA-256: extract, then expand.
void hkdf_sha256(Bytes key, Bytes salt, Bytes info, MutableBytes out);

/// `memory` is in bytes. Argon2id is version 19 with one lane, and takes a salt of 16 bytes.
/// scrypt has N = memory / 1024, r = 8 and p = iterations. PBKDF2 ignores `memory`. Memory that
/// cannot be had is `Code::io`.
Secret<32> stretch_passphrase(Kdf kdf, Bytes passphrase, Bytes salt, std::uint64_t iterations,
                              std::uint64_t memory);

}  // namespace arc::detail
