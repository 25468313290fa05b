#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "arc/algorithms.hpp"

namespace arc::detail {

// Each list is in the order of its enum.
inline constexpr std::array<std::string_view, 7> cipher_names = {
    "aes-256-ctr", "aes-192-ctr", "aes-128-ctr", "chacha20",
    "aes-256-ofb", "aes-192-ofb", "aes-128-ofb"};
inline constexpr std::array<std::string_view, 2> mac_names = {"hmac-sha256", "gmac-hmac-sha256"};
inline constexpr std::array<std::string_view, 4> kdf_names = {"argon2id", "scrypt", "pbkdf2-sha256",
                                                              "pbkdf2-sha512"};
inline constexpr std::array<std::string_view, 3> compression_names = {"none", "zstd", "lz4"};

template <class Enum, std::size_t Count>
std::optional<Enum> find_named(const std::array<std::string_view, Count>& names,
                               std::string_view name) {
  for (std::size_t i = 0; i < Count; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace arc::detail
