#pragma once

#include <functional>

#include "arc/keys.hpp"
#include "keys/secret_text.hpp"

// Recipients and identities as text. Errors speak of `name`, and quote no secret.
namespace arc::detail {

/// A file of them, one on each line. There is at least one.
Keys parse_recipients(std::string_view text, const std::string& name);
/// One that was given by itself.
Key parse_recipient(std::string_view text);
/// Throws if a line holds two public keys, of which the second would pass for a comment.
void refuse_second_key(std::string_view line, const std::string& where);
/// Whether all of `line` is a public key of any kind, as a .pub file or a comment holds it.
bool is_public_key_line(std::string_view line);

/// Gives the text in an age file that is protected by a passphrase.
using IdentityUnlocker = std::function<SecretText(std::string_view file, const std::string& name)>;
/// There is at least one. Without `unlock`, what is protected is refused.
Keys parse_identities(std::string_view text, const std::string& name,
                      const IdentityUnlocker& unlock);
/// The first private key between BEGIN and END, of any type, as ssh-keygen would have saved it.
/// Empty if there is none.
SecretText first_secret_pem(std::string_view text, const std::string& name,
                            const IdentityUnlocker& unlock);

}  // namespace arc::detail
