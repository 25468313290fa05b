#include "crypto/random.hpp"
#include "crypto/x25519.hpp"
#include "keys/age_program.hpp"
#include "keys/bech32.hpp"
#include "keys/key_lists.hpp"
#include "keys/passphrase_text.hpp"
#include "keys/symmetric_text.hpp"

namespace arc {
namespace {

using detail::KeyFamily;

Key key_from_chance(Key::Kind kind, KeyFamily family) {
  detail::GuardedBytes value(32);
  detail::fill_random(value.bytes());
  return detail::key_from({kind, family, std::move(value)});
}

}  // namespace

Key::Key(std::shared_ptr<const detail::KeyMaterial> material) : material_(std::move(material)) {}

Key Key::passphrase(std::string_view text) {
  return detail::parse_passphrase(text, "the passphrase");
}

Key Key::recipient(std::string_view text) {
  return detail::parse_recipient(text);
}

Key Key::generate_symmetric() {
  return key_from_chance(Kind::symmetric, KeyFamily::symmetric);
}

Key Key::generate_identity() {
  return key_from_chance(Kind::identity, KeyFamily::x25519);
}

Key Key::generate_post_quantum_identity() {
  const detail::SecretText text = detail::new_post_quantum_identity();
  Key key = detail::parse_identities(view_of(text), "age-keygen's output", {}).front();
  if (key.material_->family == KeyFamily::post_quantum) return key;
  throw Error(Code::io, "age-keygen made a key that is not post-quantum",
              "install age 1.3 or later");
}

Key Key::read_passphrase(Source& file, const std::string& name) {
  return detail::parse_passphrase_file(view_of(detail::read_secret_text(file, name)), name);
}

Key Key::read_symmetric(Source& file, const std::string& name) {
  const auto value =
      detail::parse_symmetric_key(view_of(detail::read_secret_text(file, name)), name);
  return detail::key_from({Kind::symmetric, KeyFamily::symmetric, detail::GuardedBytes(value)});
}

Keys Key::read_recipients(Source& file, const std::string& name) {
  return detail::parse_recipients(view_of(detail::read_secret_text(file, name)), name);
}

Keys Key::read_identities(Source& file, const std::string& name) {
  return detail::parse_identities(view_of(detail::read_secret_text(file, name)), name,
                                  detail::unlock_identity_file);
}

Key::Kind Key::kind() const noexcept {
  return material_->kind;
}

bool Key::has_outer_spaces() const {
  if (kind() != Kind::passphrase) return false;
  const std::string_view text = material_->text();
  std::size_t last = text.size() - 1;
  while (last > 0 && (text[last] & 0xC0) == 0x80) --last;
  return detail::leading_space(text) > 0 || detail::leading_space(text.substr(last)) > 0;
}

std::string Key::public_key() const {
  if (kind() != Kind::recipient && kind() != Kind::identity) {
    throw Error(Code::usage, "only a recipient or an identity has a public key");
  }
  if (material_->family != KeyFamily::x25519) {
    std::string recipient = detail::age_recipient_of(*this);
    if (!recipient.empty()) return recipient;
    throw Error(Code::usage, "only its plugin knows the public key of " + material_->name,
                "ask the plugin for it, as in: age-plugin-yubikey --list");
  }
  const auto encoded = [](Bytes point) {
    return std::string(view_of(detail::to_bech32(detail::recipient_prefix, point)));
  };
  const Bytes value = material_->value.bytes();
  return kind() == Kind::recipient ? encoded(value) : encoded(detail::x25519_public_key(value));
}

const std::string& Key::owner() const noexcept {
  return material_->name;
}

void Key::save(Sink& file) const {
  detail::SecretText text;
  if (kind() == Kind::symmetric) {
    text = detail::format_symmetric_key(material_->value.bytes());
  } else if (kind() == Kind::identity && material_->family == KeyFamily::ssh) {
    append(text, material_->text());
  } else if (kind() == Kind::identity) {
    const bool is_x25519 = material_->family == KeyFamily::x25519;
    const std::string recipient = is_x25519 ? public_key() : detail::age_recipient_of(*this);
    if (!recipient.empty()) append(text, "# public key: " + recipient + "\n");
    append(text, is_x25519
                     ? view_of(detail::to_bech32(detail::identity_prefix, material_->value.bytes()))
                     : material_->text());
    text.push_back('\n');
  } else {
    throw Error(Code::usage, "only a symmetric key or an identity can be saved");
  }
  file.write(detail::bytes_of(view_of(text)));
}

bool Key::operator==(const Key& other) const {
  return kind() == other.kind() && material_->family == other.material_->family &&
         detail::equal_in_constant_time(material_->value.bytes(), other.material_->value.bytes());
}

}  // namespace arc
