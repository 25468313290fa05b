#pragma once

#include <optional>
#include <string_view>

#include "keys/secret_text.hpp"

// Bech32 (BIP 173) as age writes it: with no limit on the length.
namespace arc::detail {

inline constexpr std::string_view recipient_prefix = "age";
inline constexpr std::string_view identity_prefix = "AGE-SECRET-KEY-";
inline constexpr std::string_view post_quantum_recipient_prefix = "age1pq";
inline constexpr std::string_view post_quantum_identity_prefix = "AGE-SECRET-KEY-PQ-";
/// What follows the prefix for 32 bytes: the separator "1", the key and the checksum.
inline constexpr std::size_t bech32_key_length = 1 + 52 + 6;

/// The result has the case of `prefix`.
SecretText to_bech32(std::string_view prefix, Bytes key);
/// Nothing unless `text`, all in one case, is what `to_bech32` gives for some key.
std::optional<Secret<32>> from_bech32(std::string_view prefix, std::string_view text);
/// The prefix of `text`, if it is all in one case and its checksum holds.
std::optional<std::string_view> checked_bech32_prefix(std::string_view text);

char ascii_lower(char c);
char ascii_upper(char c);

}  // namespace arc::detail
