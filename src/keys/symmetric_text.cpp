#include "keys/symmetric_text.hpp"

#include <algorithm>

#include "arc/error.hpp"
#include "base/options.hpp"
#include "crypto/hmac.hpp"
#include "keys/bech32.hpp"
#include "keys/key_kinds.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view key_file_label = "ARC-KEY-1";
constexpr std::string_view key_file_bare_label = "ARCKEY1";
constexpr std::string_view key_file_alphabet = "0123456789ABCDEF";
constexpr std::size_t key_file_checksum_size = 4;
constexpr std::size_t key_file_digits = 2 * (32 + key_file_checksum_size);
constexpr std::size_t digits_in_group = 4;
constexpr std::size_t digits_in_row = 6 * digits_in_group;

/// The key and then its checksum, in hex.
SecretText digits_of_key(Bytes key) {
  const Digest digest = sha256(key);
  SecretText digits;
  for (const Bytes part : {key, Bytes(digest).first(key_file_checksum_size)}) {
    for (const std::uint8_t byte : part) {
      digits.push_back(key_file_alphabet[byte >> 4]);
      digits.push_back(key_file_alphabet[byte & 15]);
    }
  }
  return digits;
}

/// What follows the label in a key file, in upper case, and all of it hex.
SecretText digits_in_key_file(std::string_view text, const std::string& name) {
  const std::vector<std::string_view> lines = lines_of(text);
  std::string_view label = key_file_bare_label;
  SecretText digits;
  const auto unlabelled = [&] {
    return Error(Code::usage, name + " does not begin with " + std::string(key_file_label),
                 "look for a typo there, and save it as UTF-8; key files come from " +
                     option::generate_symmetric + ", and a passphrase goes with " +
                     option::passphrase_file);
  };
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const char given : significant_part(lines[i])) {
      const char c = ascii_upper(given);
      if (c == '-') continue;
      if (!label.empty()) {
        if (c != label.front()) throw unlabelled();
        label.remove_prefix(1);
      } else if (key_file_alphabet.find(c) != std::string_view::npos) {
        digits.push_back(c);
      } else {
        throw key_typo(line_of_file(i, name),
                       "digit " + std::to_string(digits.size() + 1) + " is not one of 0-9 and A-F");
      }
    }
  }
  if (label == key_file_bare_label) {
    throw Error(Code::usage, name + " holds no key", option::generate_symmetric + " makes one");
  }
  if (!label.empty()) throw unlabelled();
  return digits;
}

Secret<32> key_in_digits(const SecretText& digits) {
  Secret<32> key;
  for (std::size_t i = 0; i < key.size(); ++i) {
    key.at(i) = static_cast<std::uint8_t>(key_file_alphabet.find(digits[2 * i]) * 16 +
                                          key_file_alphabet.find(digits[2 * i + 1]));
  }
  return key;
}

bool match_their_checksum(const SecretText& digits) {
  return digits.size() == key_file_digits && digits_of_key(key_in_digits(digits)) == digits;
}

}  // namespace

Secret<32> parse_symmetric_key(std::string_view text, const std::string& name) {
  refuse_other_files(text, Key::Kind::symmetric, name);
  const SecretText digits = digits_in_key_file(text, name);
  if (match_their_checksum(digits)) return key_in_digits(digits);
  const std::size_t count = digits.size();
  throw key_typo(name, count == key_file_digits
                           ? "the key does not match its checksum"
                           : "the key has " + std::to_string(count) + " digits, and needs " +
                                 std::to_string(key_file_digits));
}

SecretText format_symmetric_key(Bytes key) {
  SecretText text;
  append(text, "# A secret key for `arc --key-file`. Keep a copy apart from the archives.\n");
  append(text, key_file_label);
  std::size_t count = 0;
  for (const char digit : digits_of_key(key)) {
    if (count % digits_in_group == 0) text.push_back(count % digits_in_row == 0 ? '\n' : ' ');
    text.push_back(digit);
    ++count;
  }
  text.push_back('\n');
  return text;
}

bool is_symmetric_key_text(std::string_view text) {
  try {
    return match_their_checksum(digits_in_key_file(text, ""));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace arc::detail
