#include "keys/slots.hpp"

#include "base/access.hpp"
#include "base/errors.hpp"
#include "crypto/hmac.hpp"
#include "crypto/kdf.hpp"
#include "crypto/random.hpp"
#include "crypto/x25519.hpp"
#include "keys/material.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t file_key_size = 32;

struct KdfStrength {
  Stretching standard;
  std::uint64_t least_iterations;
  std::uint64_t least_memory;
};

KdfStrength strength_of(Kdf kdf) {
  switch (kdf) {
    case Kdf::scrypt:
      return {{kdf, 1, 256 * MiB}, 1, 64 * MiB};
    case Kdf::pbkdf2_sha256:
      return {{kdf, 2'000'000, 0}, 600'000, 0};
    case Kdf::pbkdf2_sha512:
      return {{kdf, 1'000'000, 0}, 210'000, 0};
    default:
      return {{kdf, 3, 256 * MiB}, 1, 46 * MiB};
  }
}

Slot::Kind slot_kind_for(const Key& key) {
  if (key.kind() == Key::Kind::passphrase) return Slot::Kind::passphrase;
  return key.kind() == Key::Kind::symmetric ? Slot::Kind::key_file : Slot::Kind::x25519;
}

Bytes value_of(const Key& key) {
  return Access::material(key).value.bytes();
}

PublicKey recipient_of(const Key& key) {
  if (key.kind() == Key::Kind::identity) return x25519_public_key(value_of(key));
  PublicKey recipient{};
  copy_bytes(value_of(key), recipient.data());
  return recipient;
}

/// A pad for the file key, then a MAC key. The salt in the label makes both single-use.
using Wrapping = Secret<64>;

Wrapping wrapping_from(Bytes secret, const Slot& slot, const ArchiveId& id) {
  Wrapping wrapping;
  hkdf_sha256(secret, id, bytes_of("arc 1 slot " + slot.label()), wrapping);
  return wrapping;
}

Wrapping symmetric_wrapping(const Key& key, const Slot& slot, const ArchiveId& id) {
  if (slot.kind == Slot::Kind::key_file) return wrapping_from(value_of(key), slot, id);
  const auto& [kdf, iterations, memory] = slot.stretching;
  if (iterations > INT32_MAX || memory > 1024 * GiB) {
    throw Error(Code::unsupported, "a passphrase slot asks for more than the format's limit of " +
                                       std::to_string(INT32_MAX) + " iterations or 1 TiB");
  }
  return wrapping_from(stretch_passphrase(kdf, value_of(key), slot.salt, iterations, memory), slot,
                       id);
}

std::optional<Wrapping> x25519_wrapping(Bytes own_secret, Bytes peer, const PublicKey& recipient,
                                        const Slot& slot, const ArchiveId& id) {
  const auto shared = x25519_shared_secret(own_secret, peer);
  if (!shared) return std::nullopt;
  Secret<96> secret;
  copy_bytes(*shared, secret.data());
  copy_bytes(slot.ephemeral, &secret[32]);
  copy_bytes(recipient, &secret[64]);
  return wrapping_from(secret, slot, id);
}

/// As fresh as the ephemeral key, and lets a holder of the file key recognise the recipient.
ByteArray<16> recipient_salt(const Slot& slot, const PublicKey& recipient, const FileKey& key) {
  ByteVector info;
  append(info, bytes_of("arc 1 recipient"));
  append(info, recipient);
  ByteArray<16> salt{};
  hkdf_sha256(key.bytes(), slot.ephemeral, info, salt);
  return salt;
}

/// Nobody without the identity can compute it, whatever file key they choose.
Secret<32> owners_ephemeral(const Key& identity, const FileKey& file_key,
                            const Parameters& parameters) {
  ByteVector info;
  append(info, bytes_of("arc 1 own"));
  append(info, sha256(bytes_of(encode_parameters(parameters))));
  Secret<32> ephemeral;
  hkdf_sha256(value_of(identity), file_key.bytes(), info, ephemeral);
  return ephemeral;
}

Secret<32> random_ephemeral() {
  Secret<32> ephemeral;
  fill_random(ephemeral);
  return ephemeral;
}

Wrapping start_x25519_slot(Slot& slot, const Key& key, const Secret<32>& ephemeral,
                           const FileKey& file_key, const ArchiveId& id) {
  const PublicKey recipient = recipient_of(key);
  slot.ephemeral = x25519_public_key(ephemeral);
  slot.salt = recipient_salt(slot, recipient, file_key);
  // The identity's holder computes the reduced form, so any other would lock them out.
  const bool reduced =
      recipient.back() < 0x7f ||
      (recipient.back() == 0x7f && !std::all_of(recipient.begin() + 1, recipient.end() - 1,
                                                [](std::uint8_t byte) { return byte == 0xff; }));
  const auto wrapping = x25519_wrapping(ephemeral, recipient, recipient, slot, id);
  if (!wrapping || !reduced) {
    throw Error(Code::usage, "the recipient " + key.public_key() + " is not a usable public key",
                "make a key pair with Key::generate_identity()");
  }
  return *wrapping;
}

void xor_with_pad(Bytes in, const Wrapping& wrapping, MutableBytes out) {
  for (std::size_t i = 0; i < file_key_size; ++i) out[i] = in[i] ^ wrapping[i];
}

Digest slot_tag(const Slot& slot, const Wrapping& wrapping) {
  return hmac_sha256(Bytes(wrapping).subspan(file_key_size), slot.wrapped_key);
}

void wrap_file_key(Slot& slot, const Wrapping& wrapping, const FileKey& file_key) {
  xor_with_pad(file_key.bytes(), wrapping, slot.wrapped_key);
  slot.tag = slot_tag(slot, wrapping);
}

Digest header_hmac(const Header& header, const FileKey& file_key) {
  Secret<32> key;
  hkdf_sha256(file_key.bytes(), header.parameters.id, bytes_of("arc 1 header"), key);
  return hmac_sha256(key, encode_header_text(header));
}

}  // namespace

FileKey new_file_key() {
  FileKey key(file_key_size);
  fill_random(key.bytes());
  return key;
}

Stretching stretching_for(const KdfOptions& options, const std::optional<Stretching>& present) {
  Stretching stretching = present && !options.kdf
                              ? *present
                              : strength_of(options.kdf.value_or(Kdf::argon2id)).standard;
  const std::string name(name_of(stretching.kdf));
  if (options.memory && !stretching.uses_memory()) {
    throw Error(Code::usage, name + " has no memory setting",
                "leave out KdfOptions::memory, or choose argon2id or scrypt");
  }
  stretching.iterations = options.iterations.value_or(stretching.iterations);
  stretching.memory = options.memory.value_or(stretching.memory);
  if (const std::string limit = stretching.broken_limit(); !limit.empty()) {
    throw Error(Code::usage, name + " needs " + limit,
                "change KdfOptions::iterations or KdfOptions::memory");
  }
  return stretching;
}

bool is_weak(const Stretching& stretching) {
  const KdfStrength strength = strength_of(stretching.kdf);
  return stretching.iterations < strength.least_iterations ||
         stretching.memory < strength.least_memory;
}

void warn_if_weak(const Stretching& stretching, const Context& context) {
  if (!is_weak(stretching)) return;
  const KdfStrength strength = strength_of(stretching.kdf);
  const std::string least = stretching.uses_memory()
                                ? readable_size(strength.least_memory) + " of memory"
                                : std::to_string(strength.least_iterations) + " iterations";
  warn(context, "weak KDF settings: " + std::string(name_of(stretching.kdf)) + " with less than " +
                    least + " makes the passphrase cheap to guess");
}

Slot make_slot(const Key& key, const Stretching& stretching, const FileKey& file_key,
               const ArchiveId& id) {
  Slot slot;
  slot.kind = slot_kind_for(key);
  if (slot.kind == Slot::Kind::passphrase) slot.stretching = stretching;
  fill_random(slot.salt);
  const Wrapping wrapping = slot.kind == Slot::Kind::x25519
                                ? start_x25519_slot(slot, key, random_ephemeral(), file_key, id)
                                : symmetric_wrapping(key, slot, id);
  wrap_file_key(slot, wrapping, file_key);
  return slot;
}

void put_owners_mark(Slot& slot, const Key& identity, const FileKey& file_key,
                     const Parameters& parameters) {
  const Secret<32> ephemeral = owners_ephemeral(identity, file_key, parameters);
  wrap_file_key(slot, start_x25519_slot(slot, identity, ephemeral, file_key, parameters.id),
                file_key);
}

bool bears_owners_mark(const Header& header, const Key& identity, const FileKey& file_key) {
  const PublicKey mark = x25519_public_key(owners_ephemeral(identity, file_key, header.parameters));
  return std::any_of(header.slots.begin(), header.slots.end(), [&](const Slot& slot) {
    return slot.kind == Slot::Kind::x25519 && slot.ephemeral == mark;
  });
}

std::optional<FileKey> open_slot(const Slot& slot, const Key& key, const ArchiveId& id) {
  if (slot.kind != slot_kind_for(key) || key.kind() == Key::Kind::recipient) return std::nullopt;
  const std::optional<Wrapping> wrapping =
      slot.kind == Slot::Kind::x25519
          ? x25519_wrapping(value_of(key), slot.ephemeral, recipient_of(key), slot, id)
          : symmetric_wrapping(key, slot, id);
  if (!wrapping || !equal_in_constant_time(slot_tag(slot, *wrapping), slot.tag)) {
    return std::nullopt;
  }
  FileKey file_key(file_key_size);
  xor_with_pad(slot.wrapped_key, *wrapping, file_key.bytes());
  return file_key;
}

bool slot_is_for(const Slot& slot, const Key& key, const FileKey& file_key, const ArchiveId& id) {
  if (key.kind() != Key::Kind::recipient) {
    // A slot that was copied from another header opens too, but to another file key.
    const auto held = open_slot(slot, key, id);
    return held && equal_in_constant_time(held->bytes(), file_key.bytes());
  }
  return slot.kind == Slot::Kind::x25519 &&
         slot.salt == recipient_salt(slot, recipient_of(key), file_key);
}

std::uint64_t cost_of(const std::vector<Slot>& slots) {
  std::uint64_t cost = 0;
  for (const Slot& slot : slots) {
    if (slot.kind == Slot::Kind::passphrase) cost += slot.stretching.cost();
  }
  return cost;
}

void require_affordable(std::uint64_t cost, const Context& context) {
  if (cost <= context.kdf_budget) return;
  throw Error(Code::usage,
              "these passphrase slots would cost " + std::to_string(cost) +
                  ", and readers refuse more than " + std::to_string(context.kdf_budget),
              "lower KdfOptions::iterations or KdfOptions::memory, or give Context::kdf_budget " +
                  std::to_string(cost) + " now and whenever the archive is opened");
}

void sign_header(Header& header, const FileKey& file_key) {
  header.hmac = header_hmac(header, file_key);
}

bool header_is_authentic(const Header& header, const FileKey& file_key) {
  return equal_in_constant_time(header_hmac(header, file_key), header.hmac);
}

}  // namespace arc::detail
