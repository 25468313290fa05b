#include "arc/error.hpp"
#include "arc/keys.hpp"
#include "base/access.hpp"
#include "crypto/random.hpp"
#include "crypto/x25519.hpp"
#include "keys/bech32.hpp"
#include "keys/key_text.hpp"
#include "keys/material.hpp"

namespace arc {
namespace {

Key key_from_bytes(Key::Kind kind, Bytes value) {
  return detail::Access::key(std::make_shared<const detail::KeyMaterial>(
      detail::KeyMaterial{kind, detail::GuardedBytes(value)}));
}

Key key_from_passphrase(const detail::SecretText& text) {
  return key_from_bytes(Key::Kind::passphrase, detail::bytes_of(view_of(text)));
}

Key key_from_chance(Key::Kind kind) {
  detail::Secret<32> value;
  detail::fill_random(value);
  return key_from_bytes(kind, value);
}

Keys keys_from_file(Key::Kind kind, Source& file, const std::string& name) {
  const detail::SecretText text = detail::read_secret_text(file, name);
  Keys keys;
  for (const auto& value : detail::parse_x25519_keys(view_of(text), kind, name)) {
    keys.push_back(key_from_bytes(kind, value));
  }
  return keys;
}

}  // namespace

Key::Key(std::shared_ptr<const detail::KeyMaterial> material) : material_(std::move(material)) {}

Key Key::passphrase(std::string_view text) {
  return key_from_passphrase(detail::parse_passphrase(text, "the passphrase"));
}

Key Key::recipient(std::string_view text) {
  // Anything else may be a secret in the wrong place.
  const bool quotable = text.starts_with("age1") && text.size() < 70;
  const std::string name = quotable ? "the recipient " + std::string(text) : "the recipient";
  if (detail::lines_of(text).size() == 1) {
    return key_from_bytes(Kind::recipient, detail::parse_x25519_key(text, Kind::recipient, name));
  }
  const auto values = detail::parse_x25519_keys(text, Kind::recipient, "the recipient");
  if (values.size() > 1) {
    throw Error(Code::usage, "the recipient is several keys",
                "give their file with Key::read_recipients()");
  }
  return key_from_bytes(Kind::recipient, values.front());
}

Key Key::generate_symmetric() {
  return key_from_chance(Kind::symmetric);
}

Key Key::generate_identity() {
  return key_from_chance(Kind::identity);
}

Key Key::read_passphrase(Source& file, const std::string& name) {
  const detail::SecretText text = detail::read_secret_text(file, name);
  return key_from_passphrase(detail::parse_passphrase_file(view_of(text), name));
}

Key Key::read_symmetric(Source& file, const std::string& name) {
  const detail::SecretText text = detail::read_secret_text(file, name);
  return key_from_bytes(Kind::symmetric, detail::parse_symmetric_key(view_of(text), name));
}

Keys Key::read_recipients(Source& file, const std::string& name) {
  return keys_from_file(Kind::recipient, file, name);
}

Keys Key::read_identities(Source& file, const std::string& name) {
  return keys_from_file(Kind::identity, file, name);
}

Key::Kind Key::kind() const noexcept {
  return material_->kind;
}

bool Key::has_outer_spaces() const {
  if (kind() != Kind::passphrase) return false;
  const std::string_view text = detail::text_of(material_->value.bytes());
  std::size_t last = text.size() - 1;
  while (last > 0 && (text[last] & 0xC0) == 0x80) --last;
  return detail::leading_space(text) > 0 || detail::leading_space(text.substr(last)) > 0;
}

std::string Key::public_key() const {
  const auto encoded = [](Bytes point) {
    return std::string(view_of(detail::to_bech32(detail::recipient_prefix, point)));
  };
  if (kind() == Kind::recipient) return encoded(material_->value.bytes());
  if (kind() == Kind::identity) return encoded(detail::x25519_public_key(material_->value.bytes()));
  throw Error(Code::usage, "only a recipient or an identity has a public key");
}

void Key::save(Sink& file) const {
  detail::SecretText text;
  if (kind() == Kind::symmetric) {
    text = detail::format_symmetric_key(material_->value.bytes());
  } else if (kind() == Kind::identity) {
    append(text, "# public key: " + public_key() + "\n");
    append(text, view_of(detail::to_bech32(detail::identity_prefix, material_->value.bytes())));
    text.push_back('\n');
  } else {
    throw Error(Code::usage, "only a symmetric key or an identity can be saved");
  }
  file.write(detail::bytes_of(view_of(text)));
}

bool Key::operator==(const Key& other) const {
  return kind() == other.kind() &&
         detail::equal_in_constant_time(material_->value.bytes(), other.material_->value.bytes());
}

}  // namespace arc
