#pragma once

#include "keys/secret_text.hpp"

// The written form of a symmetric key. Errors speak of `name`, and quote no secret.
namespace arc::detail {

Secret<32> parse_symmetric_key(std::string_view text, const std::string& name);
SecretText format_symmetric_key(Bytes key);
/// Whether it has the label and the right digits.
bool is_symmetric_key_text(std::string_view text);

}  // namespace arc::detail
