#pragma once

#include "keys/secret_text.hpp"

// NFC leaves alone the characters that its version of Unicode lacks. A later version may reorder or
// join them, and so turn one passphrase into other bytes.
namespace arc::detail {

/// Text that is not UTF-8 throws, and `what` is the error's subject.
SecretText to_nfc(std::string_view text, const std::string& what);
/// What else the NFC of this UTF-8 may have been under an older Unicode. Nearly always nothing.
std::vector<SecretText> older_nfc_forms(std::string_view text);
bool has_unassigned_characters(std::string_view text);

}  // namespace arc::detail
