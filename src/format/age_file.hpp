#pragma once

#include "base/bytes.hpp"
#include "base/sizes.hpp"

// What can be seen of an age file (age-encryption.org/v1) without a key. age checks the rest.
namespace arc::detail {

inline constexpr std::string_view age_file_marker = "age-encryption.org/v1\n";
inline constexpr std::size_t most_age_slots = 64;
inline constexpr std::size_t max_age_file_size = 4 * KiB;
inline constexpr std::size_t most_stanzas = 4;

/// The start of one recipient's part of the file. It points into the file.
struct Stanza {
  std::string_view type;
  std::string_view first_argument;
};

/// None for a file that a slot must not hold: one that is past the limits, takes a passphrase, or
/// is no age file.
std::vector<Stanza> stanzas_of(Bytes file);
/// The first type that stands for a key, cut to a length that can be shown, or nothing.
std::string main_type_of(const std::vector<Stanza>& stanzas);
bool are_post_quantum(const std::vector<Stanza>& stanzas);

}  // namespace arc::detail
