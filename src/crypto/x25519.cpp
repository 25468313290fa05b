#include "crypto/x25519.hpp"

#include <sodium.h>

#include "arc/error.hpp"
#include "crypto/libraries.hpp"

namespace arc::detail {
namespace {

void check_x25519_size(Bytes key) {
  if (key.size() != crypto_scalarmult_curve25519_BYTES) {
    throw Error(Code::usage, "an X25519 key has 32 bytes, not " + std::to_string(key.size()));
  }
}

}  // namespace

PublicKey x25519_public_key(Bytes secret) {
  check_x25519_size(secret);
  start_sodium();
  PublicKey key{};
  crypto_scalarmult_curve25519_base(key.data(), secret.data());
  return key;
}

std::optional<Secret<32>> x25519_shared_secret(Bytes secret, Bytes public_key) {
  check_x25519_size(secret);
  check_x25519_size(public_key);
  start_sodium();
  Secret<32> shared;
  if (crypto_scalarmult_curve25519(shared.data(), secret.data(), public_key.data()) != 0) {
    return std::nullopt;
  }
  return shared;
}

}  // namespace arc::detail
