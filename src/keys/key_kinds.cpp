#include "keys/key_kinds.hpp"

#include <algorithm>
#include <array>

#include "arc/error.hpp"
#include "keys/bech32.hpp"

namespace arc::detail {
namespace {

struct KeyLook {
  std::string_view prefix;  ///< without white space
  std::string_view name;
  std::optional<Key::Kind> kind = {};  ///< unset for what arc lacks
  std::string_view hint = "use an X25519 key, from Key::generate_identity() or age-keygen";
};

constexpr std::string_view unlock_identity_hint =
    "have age decrypt it on the fly: -i <(age -d FILE)";
constexpr KeyLook plugin_recipient_look{"age1", "a recipient for an age plugin"};

// The first match counts.
constexpr std::array key_looks = {
    KeyLook{"AGE-SECRET-KEY-PQ-", "a post-quantum age identity"},
    KeyLook{"AGE-PLUGIN-", "an identity for an age plugin"},
    KeyLook{"age-encryption.org/", "a passphrase-protected age identity", {}, unlock_identity_hint},
    KeyLook{"-----BEGINAGE", "a passphrase-protected age identity", {}, unlock_identity_hint},
    KeyLook{"age1pq1", "a post-quantum age recipient"},
    KeyLook{"ssh-", "an SSH key"},
    KeyLook{"ecdsa-sha2-", "an SSH key"},
    KeyLook{"sk-ssh-", "an SSH key"},
    KeyLook{"sk-ecdsa-", "an SSH key"},
    KeyLook{"-----BEGINOPENSSH", "an SSH key"},
    KeyLook{"----BEGINSSH2", "an SSH key"},
    KeyLook{"PuTTY-User-Key", "an SSH key"},
    KeyLook{"-----BEGINPGP", "an OpenPGP key"},
    KeyLook{"-----BEGIN", "a PEM key or certificate"},
    KeyLook{"AGE-SECRET-KEY-", "a secret key (an identity)", Key::Kind::identity,
            "give its file with Key::read_identities(); its public key is the one that begins with "
            "age1"},
    KeyLook{"age1", "a public key (a recipient)", Key::Kind::recipient,
            "encrypt to it with Key::recipient() or Key::read_recipients(); to open an archive, "
            "give its identity with Key::read_identities()"},
    KeyLook{"ARC-KEY-", "a symmetric key", Key::Kind::symmetric,
            "give its file with Key::read_symmetric()"},
};

std::string_view name_of_wanted(Key::Kind kind) {
  static constexpr std::array<std::string_view, 4> names = {"a passphrase", "a symmetric key",
                                                            "a public key", "an identity"};
  return names.at(static_cast<std::size_t>(kind));
}

/// A plugin's are "age1NAME1...". At about X25519's length, a second 1 is more likely a mistyped l.
bool is_plugin_recipient(std::string_view word) {
  const std::size_t usual = recipient_prefix.size() + bech32_key_length;
  const bool usual_length = word.size() + 1 >= usual && word.size() <= usual + 1;
  const std::size_t separator = word.rfind('1');
  return !usual_length && separator > recipient_prefix.size() && separator < 32;
}

}  // namespace

bool starts_in_any_case(std::string_view text, std::string_view prefix) {
  const auto same = [](char a, char b) { return ascii_lower(a) == ascii_lower(b); };
  return text.size() >= prefix.size() &&
         std::equal(prefix.begin(), prefix.end(), text.begin(), same);
}

void refuse_other_kinds(std::string_view word, Key::Kind wanted, const std::string& where) {
  const auto found = std::find_if(key_looks.begin(), key_looks.end(), [&](const KeyLook& look) {
    return starts_in_any_case(word, look.prefix);
  });
  if (found == key_looks.end()) return;
  const bool plugin = found->kind == Key::Kind::recipient && is_plugin_recipient(word);
  const KeyLook& look = plugin ? plugin_recipient_look : *found;
  if (look.kind == wanted) return;
  const std::string verdict =
      look.kind ? ", not " + std::string(name_of_wanted(wanted)) : ", which is unsupported in arc";
  throw Error(Code::usage, where + " is " + std::string(look.name) + verdict,
              std::string(look.hint));
}

}  // namespace arc::detail
