#pragma once

#include <string>
#include <string_view>

#include "arc/keys.hpp"

// Errors speak of `name`, and quote no secret.
namespace arc::detail {

Key parse_passphrase(std::string_view text, const std::string& name);
/// The passphrase on the first line of a file.
Key parse_passphrase_file(std::string_view text, const std::string& name);
/// Whether this system's Unicode lacks any. A later one may normalise them.
bool has_unassigned_characters(std::string_view text);

}  // namespace arc::detail
