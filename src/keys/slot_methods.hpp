#pragma once

#include "keys/material.hpp"
#include "keys/slots.hpp"

namespace arc::detail {

/// All that differs between the kinds of slots: how each comes to its secret.
struct SlotMethod {
  std::string (*key_needed)();
  /// Fills in the slot's own fields, and gives its secret. A kind for public keys takes all that it
  /// would draw by chance from `seed`, and sets the salt.
  SecretBytes (*lock)(Slot& slot, const Key& key, const Secret<32>& seed, const FileKey& file_key);
  /// What the secret is if this key opens the slot. Empty for a key that cannot.
  SecretBytes (*secret)(const Slot& slot, const Key& key);

  // Only the kinds for public keys have these.

  /// The salt that shows a holder of the file key that the slot is this key's.
  ByteArray<16> (*salt_for)(const Slot& slot, const Key& key, const FileKey& file_key) = nullptr;
  bool (*grew_from)(const Slot& slot, const Key& identity, const Secret<32>& seed,
                    const FileKey& file_key) = nullptr;
};

extern const SlotMethod passphrase_method;
extern const SlotMethod key_file_method;
extern const SlotMethod x25519_method;
extern const SlotMethod age_method;

}  // namespace arc::detail
