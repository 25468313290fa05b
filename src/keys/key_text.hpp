#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arc/keys.hpp"
#include "keys/secret_text.hpp"

// The written forms of passphrases and keys. Errors speak of `name`, and quote no secret.
namespace arc::detail {

/// The passphrase that `text` is, in NFC.
SecretText parse_passphrase(std::string_view text, const std::string& name);
/// The passphrase on the first line of a file, in NFC.
SecretText parse_passphrase_file(std::string_view text, const std::string& name);

Secret<32> parse_symmetric_key(std::string_view text, const std::string& name);
SecretText format_symmetric_key(Bytes key);

/// One recipient or identity, as `kind` says.
Secret<32> parse_x25519_key(std::string_view line, Key::Kind kind, const std::string& name);
/// A file of them, one on each line. There is at least one.
std::vector<Secret<32>> parse_x25519_keys(std::string_view text, Key::Kind kind,
                                          const std::string& name);

}  // namespace arc::detail
