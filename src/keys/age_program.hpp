#pragma once

#include "keys/material.hpp"

// All that arc has age do. A program that is missing or too old is `Code::io`.
namespace arc::detail {

/// age failed on one file. The key may still open another.
class SlotRefused : public Error {
 public:
  explicit SlotRefused(const std::string& message)
      : Error(Code::no_key, message, "check the key and its device, or give another key") {}
};

inline bool needs_age(const Slot& slot) {
  return slot.kind == Slot::Kind::age;
}

/// An age file for a recipient or an identity, within the limits for a slot.
ByteVector age_encrypt(Bytes secret, const Key& key);
/// These judge by the stanzas, and run nothing. Only the first answers for a recipient.
bool age_may_be_for(Bytes file, const Key& key);
bool age_may_open(Bytes file, const Key& key);
/// Empty if the file is not for this identity.
SecretBytes age_decrypt(Bytes file, const Key& identity);

/// The recipient of a key that needs age. Empty for a plugin's identity that does not show it.
std::string age_recipient_of(const Key& key);
/// Has age ask for the passphrase of a file of identities, and gives the text in it.
SecretText unlock_identity_file(std::string_view file, const std::string& name);
/// A private key in OpenSSH's own form, with no passphrase. ssh-keygen asks for it if it has one.
SecretText as_plain_openssh_key(std::string_view pem, const std::string& name);
/// The text of a file that holds it.
SecretText new_post_quantum_identity();

}  // namespace arc::detail
