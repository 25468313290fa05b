#include "keys/ssh_keys.hpp"

#include <utility>

#include "base/text.hpp"
#include "crypto/base64.hpp"
#include "crypto/hmac.hpp"
#include "keys/secret_text.hpp"
#include "keys/ssh_options.hpp"

namespace arc::detail {
namespace {

/// Reads the strings of RFC 4251, each with its length in front.
class SshStrings {
 public:
  explicit SshStrings(Bytes bytes) : rest_(text_of(bytes)) {}

  bool skip(std::string_view literal) {
    sound_ &= rest_.starts_with(literal);
    if (sound_) rest_.remove_prefix(literal.size());
    return sound_;
  }

  /// Empty once anything has been wrong.
  std::string_view next() {
    constexpr std::size_t length_size = 4;
    sound_ &= rest_.size() >= length_size;
    if (!sound_) return {};
    const auto length = load_big_endian<std::uint32_t>(bytes_of(rest_).data());
    rest_.remove_prefix(length_size);
    sound_ = length <= rest_.size();
    if (!sound_) return {};
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return found;
  }

  bool is_sound() const { return sound_; }
  bool ended_well() const { return sound_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

bool is_ssh_key_type(std::string_view word) {
  const bool is_plain =
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789@.-") == std::string_view::npos;
  return is_plain && word.size() <= 64 &&
         (word.starts_with("ssh-") || word.starts_with("ecdsa-sha2-") ||
          word.starts_with("sk-ssh-") || word.starts_with("sk-ecdsa-"));
}

std::string_view take_ssh_field(std::string_view& line) {
  const std::string_view field = take_unquoted_until(line, " \t");
  line = trimmed(line);
  return field;
}

Error unusable_ssh_key(const std::string& where, const std::string& what) {
  return {Code::usage, where + " is " + what,
          "leave it out, and use a plain SSH key of type ed25519, or of type rsa with at least "
          "2048 bits"};
}

}  // namespace

bool SshKeyLine::is_well_formed() const {
  const auto blob = from_base64(base64);
  return blob && SshStrings(*blob).next() == type;
}

bool starts_as_ssh_key(std::string_view base64) {
  // These characters are the length of the type, and its first five letters.
  const ByteVector start = from_base64(base64.substr(0, 12)).value_or(ByteVector());
  if (!base64.starts_with("AAAA") || start.size() != 9) return false;
  const std::string_view type = text_of(start).substr(4);
  return type.starts_with("ssh-") || type.starts_with("sk-") || type == "ecdsa";
}

std::optional<SshKeyLine> find_ssh_public_key(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('#')) return std::nullopt;
  SshKeyLine key;
  key.type = take_ssh_field(line);
  if (!is_ssh_key_type(key.type)) key.options = std::exchange(key.type, take_ssh_field(line));
  if (!is_ssh_key_type(key.type)) return std::nullopt;
  key.base64 = take_ssh_field(line);
  key.comment = line;
  return key;
}

std::string usable_ssh_recipient(const SshKeyLine& key, const std::string& where) {
  const auto mistyped = [&] {
    return key_typo(where, "the SSH key is cut short, or has wrong characters");
  };
  const ByteVector blob = from_base64(key.base64).value_or(ByteVector());
  SshStrings fields(blob);
  if (fields.next() != key.type) throw mistyped();
  if (names_an_authority(key.options)) {
    throw unusable_ssh_key(where,
                           "the key of a certificate authority, which its users do not hold");
  }
  if (key.type == "ssh-ed25519") {
    if (fields.next().size() != 32 || !fields.ended_well()) throw mistyped();
  } else if (key.type == "ssh-rsa") {
    fields.next();
    const std::string_view modulus = fields.next();
    if (!fields.ended_well()) throw mistyped();
    const std::size_t zeros = std::min(modulus.find_first_not_of('\0'), modulus.size());
    if (modulus.size() - zeros < 2048 / 8)
      throw unusable_ssh_key(where, "an RSA key too short for age");
  } else {
    throw unusable_ssh_key(
        where, "an SSH key of type " + std::string(key.type) + ", which age cannot use");
  }
  return std::string(key.type) + " " + std::string(key.base64);
}

std::string age_tag_of_ssh_recipient(std::string_view recipient) {
  take_until(recipient, ' ');
  const Digest digest = sha256(from_base64(recipient).value_or(ByteVector()));
  const std::string padded = to_base64(Bytes(digest).first(4));
  return padded.substr(0, padded.find('='));
}

SshSecretKeyFacts examine_ssh_secret_key(std::string_view pem, const std::string& where) {
  const std::string_view first_line = take_until(pem, '\n');
  if (first_line.find("OPENSSH") == std::string_view::npos) {
    return {.is_protected = first_line.find("ENCRYPTED") != std::string_view::npos ||
                            pem.starts_with("Proc-Type: 4,ENCRYPTED")};
  }
  SecretText base64;
  for (const char c : pem.substr(0, pem.find('-'))) {
    if (c != '\n') base64.push_back(c);
  }
  SecretBytes room(base64.size());
  // PROTOCOL.key of OpenSSH has the layout.
  SshStrings fields(from_base64(view_of(base64), room).value_or(Bytes()));
  fields.skip({"openssh-key-v1\0", 15});
  const std::string_view cipher = fields.next();
  fields.next();
  fields.next();
  fields.skip({"\0\0\0\1", 4});
  const Bytes public_key = bytes_of(fields.next());
  fields.next();
  const std::string_view type = SshStrings(public_key).next();
  if (!fields.is_sound() || !is_ssh_key_type(type)) {
    throw key_typo(where, "the SSH key is cut short, or has wrong characters");
  }
  return {usable_ssh_recipient({.type = type, .base64 = to_base64(public_key)}, where),
          cipher != "none"};
}

}  // namespace arc::detail
