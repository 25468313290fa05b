#include "keys/slot_methods.hpp"

#include "base/options.hpp"
#include "crypto/kdf.hpp"
#include "crypto/x25519.hpp"
#include "keys/age_program.hpp"

namespace arc::detail {
namespace {

/// As fresh as what is `unique` to the slot.
ByteArray<16> recipient_salt(Bytes unique, Bytes recipient, const FileKey& file_key) {
  ByteVector info;
  append(info, bytes_of("arc 1 recipient"));
  append(info, recipient);
  ByteArray<16> salt{};
  hkdf_sha256(file_key.bytes(), unique, info, salt);
  return salt;
}

// Passphrases

SecretBytes stretched_for(const Slot& slot, Bytes passphrase) {
  const auto& [kdf, iterations, memory] = slot.stretching;
  if (iterations > INT32_MAX || memory > 1024 * GiB) {
    throw Error(Code::unsupported, "a passphrase slot asks for more than the format's limit of " +
                                       std::to_string(INT32_MAX) + " iterations or 1 TiB");
  }
  return secret_bytes(stretch_passphrase(kdf, passphrase, slot.salt, iterations, memory));
}

SecretBytes lock_with_passphrase(Slot& slot, const Key& key, const Secret<32>& /*seed*/,
                                 const FileKey& /*file_key*/) {
  return stretched_for(slot, value_of(key));
}

SecretBytes passphrase_secret(const Slot& slot, const Key& key) {
  const KeyMaterial& material = material_of(key);
  if (material.family != KeyFamily::passphrase) return {};
  return material.memory->answer(bytes_of(slot.label()),
                                 [&] { return stretched_for(slot, value_of(key)); });
}

// Key files

SecretBytes lock_with_key_file(Slot& /*slot*/, const Key& key, const Secret<32>& /*seed*/,
                               const FileKey& /*file_key*/) {
  return secret_bytes(value_of(key));
}

SecretBytes key_file_secret(const Slot& /*slot*/, const Key& key) {
  if (material_of(key).family != KeyFamily::symmetric) return {};
  return secret_bytes(value_of(key));
}

// X25519

PublicKey x25519_recipient_of(const Key& key) {
  if (key.kind() == Key::Kind::identity) return x25519_public_key(value_of(key));
  PublicKey recipient{};
  copy_bytes(value_of(key), recipient.data());
  return recipient;
}

SecretBytes x25519_agreement(Bytes own_secret, Bytes peer, const Slot& slot,
                             const PublicKey& recipient) {
  const auto shared = x25519_shared_secret(own_secret, peer);
  if (!shared) return {};
  SecretBytes secret(96);
  copy_bytes(*shared, secret.data());
  copy_bytes(slot.ephemeral, &secret[32]);
  copy_bytes(recipient, &secret[64]);
  return secret;
}

ByteArray<16> x25519_salt(const Slot& slot, const Key& key, const FileKey& file_key) {
  return recipient_salt(slot.ephemeral, x25519_recipient_of(key), file_key);
}

SecretBytes lock_with_x25519(Slot& slot, const Key& key, const Secret<32>& seed,
                             const FileKey& file_key) {
  const PublicKey recipient = x25519_recipient_of(key);
  slot.ephemeral = x25519_public_key(seed);
  slot.salt = x25519_salt(slot, key, file_key);
  // The identity's holder computes the reduced form, so any other would lock them out.
  const bool reduced =
      recipient.back() < 0x7f ||
      (recipient.back() == 0x7f && !std::all_of(recipient.begin() + 1, recipient.end() - 1,
                                                [](std::uint8_t byte) { return byte == 0xff; }));
  SecretBytes secret = x25519_agreement(seed, recipient, slot, recipient);
  if (secret.empty() || !reduced) {
    throw Error(Code::usage, "the recipient " + key.public_key() + " is not a usable public key",
                "make a key pair with " + option::generate_identity);
  }
  return secret;
}

SecretBytes x25519_secret(const Slot& slot, const Key& key) {
  if (material_of(key).family != KeyFamily::x25519) return {};
  return x25519_agreement(value_of(key), slot.ephemeral, slot, x25519_recipient_of(key));
}

bool x25519_grew_from(const Slot& slot, const Key& /*identity*/, const Secret<32>& seed,
                      const FileKey& /*file_key*/) {
  return slot.ephemeral == x25519_public_key(seed);
}

// age

ByteArray<16> age_salt(const Slot& slot, const Key& key, const FileKey& file_key) {
  return recipient_salt(sha256(slot.age_file), bytes_of(age_recipient_of(key)), file_key);
}

SecretBytes lock_with_age(Slot& slot, const Key& key, const Secret<32>& seed,
                          const FileKey& file_key) {
  slot.age_file = age_encrypt(seed, key);
  slot.salt = age_salt(slot, key, file_key);
  return secret_bytes(seed);
}

SecretBytes age_secret(const Slot& slot, const Key& key) {
  if (!age_may_open(slot.age_file, key)) return {};
  SecretBytes secret = age_decrypt(slot.age_file, key);
  if (secret.size() != sizeof(Secret<32>)) return {};
  return secret;
}

bool age_grew_from(const Slot& slot, const Key& identity, const Secret<32>& seed,
                   const FileKey& file_key) {
  if (slot.salt != age_salt(slot, identity, file_key)) return false;
  try {
    const SecretBytes secret = age_secret(slot, identity);
    return !secret.empty() && equal_in_constant_time(secret, seed);
  } catch (const SlotRefused&) {
    return false;
  }
}

std::string identity_needed() {
  return "an identity (" + option::identity_file + ")";
}

std::string key_file_needed() {
  return "a key file (" + option::key_file + ")";
}

}  // namespace

bool hides_its_owner(const Slot& slot, const FileKey& file_key) {
  return slot.salt == recipient_salt(sha256(slot.age_file), {}, file_key);
}

const SlotMethod passphrase_method{[] { return std::string("a passphrase"); }, lock_with_passphrase,
                                   passphrase_secret};
const SlotMethod key_file_method{key_file_needed, lock_with_key_file, key_file_secret};
const SlotMethod x25519_method{identity_needed, lock_with_x25519, x25519_secret, x25519_salt,
                               x25519_grew_from};
const SlotMethod age_method{identity_needed, lock_with_age, age_secret, age_salt, age_grew_from};

}  // namespace arc::detail
