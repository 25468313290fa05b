#include "keys/key_lists.hpp"

#include "base/options.hpp"
#include "base/text.hpp"
#include "format/age_file.hpp"
#include "keys/bech32.hpp"
#include "keys/key_kinds.hpp"
#include "keys/material.hpp"
#include "keys/ssh_keys.hpp"
#include "keys/ssh_options.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view plugin_identity_start = "AGE-PLUGIN-";
constexpr std::string_view age_recipient_start = "age1";
constexpr std::size_t post_quantum_recipient_length = 1959;

SecretText in_one_case(std::string_view text, char (*to_case)(char)) {
  SecretText changed(text.size());
  std::transform(text.begin(), text.end(), changed.begin(), to_case);
  return changed;
}

/// age runs a program of this name, and older versions would follow a path in it.
bool is_plugin_name(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](char c) {
    const char lower = ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '+' ||
           c == '.' || c == '_';
  });
}

KeyMaterial key_for_age(Key::Kind kind, KeyFamily family, std::string_view text) {
  return {kind, family, GuardedBytes(bytes_of(text))};
}

std::optional<KeyMaterial> bech32_recipient(std::string_view word) {
  constexpr Key::Kind kind = Key::Kind::recipient;
  if (const auto key = from_bech32(recipient_prefix, word)) {
    return KeyMaterial{kind, KeyFamily::x25519, GuardedBytes(*key)};
  }
  const auto prefix = checked_bech32_prefix(word);
  if (!prefix || !starts_in_any_case(*prefix, age_recipient_start) ||
      !is_plugin_name(prefix->substr(age_recipient_start.size()))) {
    return std::nullopt;
  }
  const SecretText text = in_one_case(word, ascii_lower);
  const bool post_quantum =
      view_of(text).substr(0, prefix->size()) == post_quantum_recipient_prefix;
  if (post_quantum && word.size() != post_quantum_recipient_length) return std::nullopt;
  return key_for_age(kind, post_quantum ? KeyFamily::post_quantum : KeyFamily::plugin,
                     view_of(text));
}

std::optional<KeyMaterial> bech32_identity(std::string_view word) {
  constexpr Key::Kind kind = Key::Kind::identity;
  if (const auto key = from_bech32(identity_prefix, word)) {
    return KeyMaterial{kind, KeyFamily::x25519, GuardedBytes(*key)};
  }
  const SecretText text = in_one_case(word, ascii_upper);
  if (from_bech32(post_quantum_identity_prefix, word)) {
    return key_for_age(kind, KeyFamily::post_quantum, view_of(text));
  }
  const auto prefix = checked_bech32_prefix(word);
  if (!prefix || !starts_in_any_case(*prefix, plugin_identity_start) || !prefix->ends_with('-') ||
      prefix->size() < plugin_identity_start.size() + 2 || !is_plugin_name(*prefix)) {
    return std::nullopt;
  }
  return key_for_age(kind, KeyFamily::plugin, view_of(text));
}

[[noreturn]] void refuse_mistyped(std::string_view word, std::optional<std::size_t> length,
                                  const std::string& where) {
  if (word.size() == length.value_or(word.size()))
    throw key_typo(where, "the key does not match its checksum");
  throw key_typo(where, "the key has " + std::to_string(word.size()) + " characters, and needs " +
                            std::to_string(length.value_or(0)));
}

/// A plugin's are "age1NAME1...". At about X25519's length, a second 1 is more likely a mistyped l.
std::optional<std::size_t> length_due_for_recipient(std::string_view word) {
  const std::size_t usual = recipient_prefix.size() + bech32_key_length;
  if (word.size() + 1 >= usual && word.size() <= usual + 1) return usual;
  if (starts_in_any_case(word, "age1pq1")) return post_quantum_recipient_length;
  if (word.find('1', age_recipient_start.size()) < 32) return std::nullopt;
  return usual;
}

std::string_view comment_of(std::string_view line) {
  const std::size_t mark = line.find('#');
  return mark == std::string_view::npos ? "" : trimmed(line.substr(mark + 1));
}

std::string_view last_word_of(std::string_view line) {
  line = trimmed(line);
  return line.substr(line.find_last_of(" \t:") + 1);
}

/// Even if it is joined to the end of other text.
bool ends_in_age_recipient(std::string_view word) {
  const SecretText lower = in_one_case(word, ascii_lower);
  const std::size_t start = view_of(lower).rfind(age_recipient_start);
  return start != std::string_view::npos && bech32_recipient(view_of(lower).substr(start));
}

/// Its name is the comment on its line.
KeyMaterial recipient_on(std::string_view line, const std::string& where) {
  refuse_second_key(line, where);
  const SecretText plain = without_typography(line);
  if (const auto ssh = find_ssh_public_key(view_of(plain))) {
    KeyMaterial key =
        key_for_age(Key::Kind::recipient, KeyFamily::ssh, usable_ssh_recipient(*ssh, where));
    key.ssh_options = ssh->options;
    key.name = ssh->comment.starts_with('#') ? comment_of(ssh->comment) : ssh->comment;
    return key;
  }
  const SecretText significant = significant_part(line);
  const std::string_view word = view_of(significant);
  if (auto key = bech32_recipient(word)) {
    key->name = comment_of(line);
    return std::move(*key);
  }
  refuse_other_kinds(word, Key::Kind::recipient, where);
  if (starts_in_any_case(word, age_recipient_start))
    refuse_mistyped(word, length_due_for_recipient(word), where);
  throw Error(Code::usage, where + " does not begin with age1, and is no public SSH key",
              option::recipient + " takes a public key, and " + option::recipients_file +
                  " a file of them; " + option::generate_identity + " makes one");
}

Key with_owner(KeyMaterial key, const std::string& place) {
  key.name = key.name.empty() ? place : key.name + " (" + place + ")";
  return key_from(std::move(key));
}

KeyMaterial identity_on(std::string_view word, const std::string& where) {
  if (auto key = bech32_identity(word)) return std::move(*key);
  refuse_other_kinds(word, Key::Kind::identity, where);
  for (const std::string_view prefix : {post_quantum_identity_prefix, identity_prefix}) {
    if (starts_in_any_case(word, std::string(prefix) + "1")) {
      refuse_mistyped(word, prefix.size() + bech32_key_length, where);
    }
  }
  if (starts_in_any_case(word, plugin_identity_start)) refuse_mistyped(word, std::nullopt, where);
  throw Error(Code::usage,
              where + " does not begin with AGE-SECRET-KEY-1, and is no other identity",
              "identities come from " + option::generate_identity +
                  ", age-keygen, ssh-keygen or an age plugin; a passphrase goes with " +
                  option::passphrase_file);
}

/// The lines from BEGIN at `index` to END, where it leaves `index`.
SecretText take_pem_block(const std::vector<std::string_view>& lines, std::size_t& index,
                          const std::string& where) {
  SecretText block;
  for (; index < lines.size(); ++index) {
    const SecretText plain = without_typography(lines[index]);
    const std::string_view line = trimmed(view_of(plain));
    // An empty line is needed only to end the fields of the oldest form.
    const bool follows_field = index > 0 && lines[index - 1].find(':') != std::string_view::npos;
    if (line.empty() && !follows_field) continue;
    append(block, line);
    block.push_back('\n');
    if (line.starts_with("-----END")) return block;
  }
  throw Error(Code::usage, "the key that begins on " + where + " has no END line",
              "copy all of it");
}

Keys identities_protected_in(std::string_view file, const std::string& name,
                             const IdentityUnlocker& unlock) {
  if (!unlock)
    throw Error(Code::usage, name + " is protected twice over",
                "take one passphrase off with age -d");
  return parse_identities(view_of(unlock(file, name)), name, {});
}

Key ssh_identity(std::string_view pem, const std::string& where, const std::string& name) {
  SshSecretKeyFacts facts = examine_ssh_secret_key(pem, where);
  KeyMaterial key = key_for_age(Key::Kind::identity, KeyFamily::ssh, pem);
  key.public_key = std::move(facts.recipient);
  key.is_protected = facts.is_protected;
  key.name = name;
  return key_from(std::move(key));
}

Keys at_least_one(Keys keys, const std::string& name) {
  if (!keys.empty()) return keys;
  throw Error(Code::usage, name + " holds no key", "put one key on each line, with no # before it");
}

}  // namespace

void refuse_second_key(std::string_view line, const std::string& where) {
  const SecretText plain = without_typography(line);
  std::string_view rest = view_of(plain);
  int keys = 0;
  // A key inside the quotes of an option is that option's business. A comment's quotes mean
  // nothing.
  while (keys < 2 && !rest.empty()) {
    std::string_view word = keys == 0 ? take_unquoted_until(rest, " ") : take_until(rest, ' ');
    while (word.ends_with(',') || word.ends_with(';')) word.remove_suffix(1);
    if (keys == 0 && word.ends_with('"')) continue;
    keys += (starts_as_ssh_key(word) ? 1 : 0) + (ends_in_age_recipient(word) ? 1 : 0);
  }
  if (keys < 2) return;
  throw Error(Code::usage, where + " holds more than one key",
              "put each on a line of its own; `cat` joins them if a file lacks its last line end");
}

Keys parse_recipients(std::string_view text, const std::string& name) {
  refuse_other_files(text, Key::Kind::recipient, name);
  const std::vector<std::string_view> lines = lines_of(text);
  Keys keys;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (significant_part(lines[i]).empty()) continue;
    KeyMaterial key = recipient_on(lines[i], line_of_file(i, name));
    if (key.name.empty() && i > 0 && significant_part(lines[i - 1]).empty()) {
      // A key that was commented out is somebody else's.
      const std::string_view above = comment_of(lines[i - 1]);
      if (!is_public_key_line(above)) key.name = above;
    }
    keys.push_back(with_owner(std::move(key), line_of_file(i, name)));
  }
  return at_least_one(std::move(keys), name);
}

Key parse_recipient(std::string_view text) {
  if (lines_of(text).size() > 1) {
    const Keys keys = parse_recipients(text, "the recipient");
    if (keys.size() == 1) return keys.front();
    throw Error(Code::usage, "the recipient is several keys",
                "give their file with " + option::recipients_file);
  }
  // Anything else may be a secret in the wrong place.
  constexpr std::size_t longest_quoted = 90;
  const bool quotable = text.starts_with(age_recipient_start) && text.size() < 70;
  KeyMaterial key =
      recipient_on(text, quotable ? "the recipient " + std::string(text) : "the recipient");
  std::string shown(key.family == KeyFamily::x25519
                        ? view_of(to_bech32(recipient_prefix, key.value.bytes()))
                        : key.text());
  if (shown.size() > longest_quoted)
    shown = shown.substr(0, 16) + "..." + shown.substr(shown.size() - 16);
  return with_owner(std::move(key), shown);
}

bool is_public_key_line(std::string_view line) {
  const SecretText plain = without_typography(line);
  if (const auto ssh = find_ssh_public_key(view_of(plain))) return ssh->is_well_formed();
  if (bech32_recipient(view_of(significant_part(line)))) return true;
  const SecretText lower = in_one_case(view_of(plain), ascii_lower);
  const auto says = [&](std::string_view label) {
    return view_of(lower).find(label) != std::string_view::npos;
  };
  return (says("public key:") || says("recipient:")) &&
         bech32_recipient(last_word_of(view_of(plain)));
}

SecretText first_secret_pem(std::string_view text, const std::string& name,
                            const IdentityUnlocker& unlock) {
  const auto inside = [&](std::string_view file) {
    return unlock ? first_secret_pem(view_of(unlock(file, name)), name, {}) : SecretText();
  };
  if (text.starts_with(age_file_marker)) return inside(text);
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const SecretText significant = significant_part(lines[i]);
    const std::string_view word = view_of(significant);
    if (!word.starts_with("-----BEGIN")) continue;
    const std::string where = line_of_file(i, name);
    SecretText block = take_pem_block(lines, i, where);
    if (word.starts_with("-----BEGINAGE")) block = inside(view_of(block));
    if (view_of(block).find("PRIVATE KEY-----") != std::string_view::npos) return block;
  }
  return {};
}

Keys parse_identities(std::string_view text, const std::string& name,
                      const IdentityUnlocker& unlock) {
  if (text.starts_with(age_file_marker)) return identities_protected_in(text, name, unlock);
  refuse_other_files(text, Key::Kind::identity, name);
  const std::vector<std::string_view> lines = lines_of(text);
  Keys keys;
  std::string recipient_in_comment;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string where = line_of_file(i, name);
    const SecretText significant = significant_part(lines[i]);
    const std::string_view word = view_of(significant);
    if (word.empty()) {
      const auto shown = bech32_recipient(last_word_of(lines[i]));
      if (shown && shown->family != KeyFamily::x25519) recipient_in_comment = shown->text();
      continue;
    }
    if (word.starts_with("-----BEGINAGE")) {
      const Keys more =
          identities_protected_in(view_of(take_pem_block(lines, i, where)), name, unlock);
      keys.insert(keys.end(), more.begin(), more.end());
    } else if (word.starts_with("-----BEGIN")) {
      refuse_other_kinds(word, Key::Kind::identity, where);
      keys.push_back(ssh_identity(view_of(take_pem_block(lines, i, where)), where, name));
    } else {
      KeyMaterial key = identity_on(word, where);
      if (key.family == KeyFamily::plugin) key.public_key = recipient_in_comment;
      if (key.family != KeyFamily::x25519) key.name = "the identity on " + where;
      keys.push_back(key_from(std::move(key)));
    }
    recipient_in_comment.clear();
  }
  return at_least_one(std::move(keys), name);
}

}  // namespace arc::detail
