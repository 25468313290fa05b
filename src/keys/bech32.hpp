#pragma once

#include <optional>
#include <string_view>

#include "keys/secret_text.hpp"

// Bech32 (BIP 173) for keys of 32 bytes, as age writes them.
namespace arc::detail {

inline constexpr std::string_view recipient_prefix = "age";
inline constexpr std::string_view identity_prefix = "AGE-SECRET-KEY-";
/// What follows the prefix: the separator "1", the key and the checksum.
inline constexpr std::size_t bech32_key_length = 1 + 52 + 6;

/// The result has the case of `prefix`.
SecretText to_bech32(std::string_view prefix, Bytes key);
/// Nothing unless `text`, all in one case, is what `to_bech32` gives for some key.
std::optional<Secret<32>> from_bech32(std::string_view prefix, std::string_view text);

char ascii_lower(char c);
char ascii_upper(char c);

}  // namespace arc::detail
