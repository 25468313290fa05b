#pragma once

#include <string_view>

#include "arc/export.hpp"

namespace arc {

enum class Cipher {
  aes_256_ctr,
  aes_192_ctr,
  aes_128_ctr,
  chacha20,
  aes_256_ofb,
  aes_192_ofb,
  aes_128_ofb,
};
/// How frames are authenticated. `gmac` is faster, and makes an archive of format 2.
enum class Mac { hmac_sha256, gmac };
enum class Kdf { argon2id, scrypt, pbkdf2_sha256, pbkdf2_sha512 };
enum class Compression { none, zstd, lz4 };

/// The names used in headers and on the command line, such as "aes-256-ctr".
ARC_API std::string_view name_of(Cipher cipher);
ARC_API std::string_view name_of(Mac mac);
ARC_API std::string_view name_of(Kdf kdf);
ARC_API std::string_view name_of(Compression compression);

/// An unknown name throws `Code::usage`, and the error lists the known ones.
ARC_API Cipher cipher_named(std::string_view name);
/// "gmac" is short for "gmac-hmac-sha256".
ARC_API Mac mac_named(std::string_view name);
ARC_API Kdf kdf_named(std::string_view name);
ARC_API Compression compression_named(std::string_view name);

}  // namespace arc
