#pragma once

#include <string>

#include "arc/algorithms.hpp"
#include "base/bytes.hpp"

namespace arc::detail {

inline constexpr unsigned max_slot_number = 65535;

struct Stretching {
  Kdf kdf = Kdf::argon2id;
  std::uint64_t iterations = 0;
  std::uint64_t memory = 0;  ///< 0 for PBKDF2

  bool uses_memory() const { return kdf == Kdf::argon2id || kdf == Kdf::scrypt; }
  /// What the format demands of these values and they lack, or nothing.
  std::string broken_limit() const;
  /// In the units of the reader's budget.
  std::uint64_t cost() const;

  bool operator==(const Stretching&) const = default;
};

struct Slot {
  enum class Kind { passphrase, key_file, x25519, age, unknown };

  unsigned number = 0;
  Kind kind = Kind::unknown;
  Stretching stretching;
  ByteArray<32> ephemeral{};
  ByteArray<16> salt{};
  ByteArray<32> wrapped_key{};
  ByteArray<32> tag{};
  std::string unknown_text;  ///< from the kind to the end of the line
  ByteVector age_file{};

  bool is_known() const { return kind != Kind::unknown; }
  bool takes_passphrase() const { return kind == Kind::passphrase; }
  bool takes_public_key() const;
  /// Whether it takes a public key that is meant to resist quantum computers.
  bool is_post_quantum() const;
  std::string kind_name() const;
  /// The part of the line that the slot's key derivation binds.
  std::string label() const;

  bool operator==(const Slot&) const = default;
};

/// Lines are without their LF.
Slot parse_slot(std::string_view line);
std::string encode_slot(const Slot& slot);

}  // namespace arc::detail
