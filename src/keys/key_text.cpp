#include "keys/key_text.hpp"

#include <algorithm>

#include "arc/error.hpp"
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

std::string line_of_file(std::size_t index, const std::string& name) {
  return "line " + std::to_string(index + 1) + " of " + name;
}

void refuse_nul(std::string_view text, const std::string& name) {
  if (text.find('\0') == std::string_view::npos) return;
  throw Error(Code::usage, name + " contains a NUL byte",
              "it must be text: UTF-8, or UTF-16 with a byte order mark");
}

/// Judges a file by its first line that is not blank or a comment.
void refuse_other_files(std::string_view text, Key::Kind wanted, const std::string& name) {
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const SecretText word = significant_part(lines[i]);
    if (word.empty()) continue;
    refuse_other_kinds(view_of(word), wanted, line_of_file(i, name));
    break;
  }
  refuse_nul(text, name);
}

Error key_typo(const std::string& where, const std::string& detail) {
  return {Code::usage, "there is a typo in " + where + ": " + detail,
          "compare it with the original, character by character"};
}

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
                 "look for a typo there; key files come from Key::generate_symmetric(), and a "
                 "passphrase goes "
                 "with Key::read_passphrase()");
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
  if (!label.empty()) throw unlabelled();
  return digits;
}

}  // namespace

SecretText parse_passphrase(std::string_view text, const std::string& name) {
  refuse_nul(text, name);
  if (text.empty()) throw Error(Code::usage, name + " is empty", "give a passphrase");
  if (lines_of(text).size() > 1) {
    throw Error(Code::usage, name + " contains a line end", "a passphrase is one line");
  }
  // A key here is a mix-up, and a public one would make a passphrase that anybody may know.
  if (from_bech32(recipient_prefix, text) || from_bech32(identity_prefix, text)) {
    refuse_other_kinds(text, Key::Kind::passphrase, name);
  }
  return to_nfc(text, name);
}

SecretText parse_passphrase_file(std::string_view text, const std::string& name) {
  const std::vector<std::string_view> lines = lines_of(text);
  const auto more = std::find_if_not(lines.begin() + 1, lines.end(), is_blank);
  if (more == lines.end()) return parse_passphrase(lines.front(), "the passphrase from " + name);
  refuse_other_files(text, Key::Kind::passphrase, name);
  const std::string where = line_of_file(static_cast<std::size_t>(more - lines.begin()), name);
  throw Error(Code::usage,
              is_blank(lines.front()) ? "the first line of " + name + " is empty"
                                      : where + " is a second line of text",
              "put the passphrase on the first line, and nothing else in the file");
}

Secret<32> parse_symmetric_key(std::string_view text, const std::string& name) {
  refuse_other_files(text, Key::Kind::symmetric, name);
  const SecretText digits = digits_in_key_file(text, name);
  if (digits.size() != key_file_digits) {
    throw key_typo(name, "the key has " + std::to_string(digits.size()) + " digits, and needs " +
                             std::to_string(key_file_digits));
  }
  Secret<32> key;
  for (std::size_t i = 0; i < key.size(); ++i) {
    key.at(i) = static_cast<std::uint8_t>(key_file_alphabet.find(digits[2 * i]) * 16 +
                                          key_file_alphabet.find(digits[2 * i + 1]));
  }
  if (digits_of_key(key) != digits) throw key_typo(name, "the key does not match its checksum");
  return key;
}

SecretText format_symmetric_key(Bytes key) {
  constexpr std::size_t group = 4;
  constexpr std::size_t row = 6 * group;
  SecretText text;
  append(text, "# A secret key for `arc --key-file`. Keep a copy apart from the archives.\n");
  append(text, key_file_label);
  std::size_t count = 0;
  for (const char digit : digits_of_key(key)) {
    if (count % group == 0) text.push_back(count % row == 0 ? '\n' : ' ');
    text.push_back(digit);
    ++count;
  }
  text.push_back('\n');
  return text;
}

Secret<32> parse_x25519_key(std::string_view line, Key::Kind kind, const std::string& name) {
  const SecretText significant = significant_part(line);
  const std::string_view word = view_of(significant);
  const bool is_public = kind == Key::Kind::recipient;
  const std::string_view prefix = is_public ? recipient_prefix : identity_prefix;
  if (const auto key = from_bech32(prefix, word)) return *key;

  refuse_other_kinds(word, kind, name);
  const std::string start = std::string(prefix) + "1";
  if (!starts_in_any_case(word, start)) {
    throw Error(Code::usage, name + " does not begin with " + start,
                is_public ? "Key::recipient() takes a public key, and Key::read_recipients() a "
                            "file of them; Key::generate_identity() "
                            "makes one"
                          : "identities come from Key::generate_identity() or age-keygen; a "
                            "passphrase goes with Key::read_passphrase()");
  }
  const std::size_t length = prefix.size() + bech32_key_length;
  if (word.size() == length) throw key_typo(name, "the key does not match its checksum");
  throw key_typo(name, "the key has " + std::to_string(word.size()) + " characters, and needs " +
                           std::to_string(length));
}

std::vector<Secret<32>> parse_x25519_keys(std::string_view text, Key::Kind kind,
                                          const std::string& name) {
  refuse_other_files(text, kind, name);
  const std::vector<std::string_view> lines = lines_of(text);
  std::vector<Secret<32>> keys;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (significant_part(lines[i]).empty()) continue;
    keys.push_back(parse_x25519_key(lines[i], kind, line_of_file(i, name)));
  }
  if (keys.empty()) {
    throw Error(Code::usage, name + " holds no key",
                "put one key on each line, with no # before it");
  }
  return keys;
}

}  // namespace arc::detail
