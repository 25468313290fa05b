#include "crypto/digest.hpp"

#include <sodium.h>

// libsodium's SHA-256 is portable C, and needs no starting.
namespace arc::detail {

struct RunningDigest::State : crypto_hash_sha256_state {};

RunningDigest::RunningDigest() : state_(std::make_unique<State>()) {
  crypto_hash_sha256_init(state_.get());
}

RunningDigest::RunningDigest(const RunningDigest& other)
    : state_(std::make_unique<State>(*other.state_)) {}

RunningDigest& RunningDigest::operator=(const RunningDigest& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

RunningDigest::~RunningDigest() = default;

void RunningDigest::add(Bytes bytes) {
  crypto_hash_sha256_update(state_.get(), bytes.data(), bytes.size());
}

ByteArray<32> RunningDigest::value() const {
  State last = *state_;
  ByteArray<32> digest{};
  crypto_hash_sha256_final(&last, digest.data());
  return digest;
}

}  // namespace arc::detail
