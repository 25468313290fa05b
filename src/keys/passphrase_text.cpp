#include "keys/passphrase_text.hpp"

#include "keys/bech32.hpp"
#include "keys/key_kinds.hpp"
#include "keys/material.hpp"
#include "keys/normal_forms.hpp"

namespace arc::detail {

Key parse_passphrase(std::string_view text, const std::string& name) {
  refuse_nul(text, name);
  if (text.empty()) throw Error(Code::usage, name + " is empty", "give a passphrase");
  if (lines_of(text).size() > 1) {
    throw Error(Code::usage, name + " contains a line end", "a passphrase is one line");
  }
  // No archive was ever locked with these. Other keys in this place are judged when they lock.
  if (from_bech32(recipient_prefix, text) || from_bech32(identity_prefix, text)) {
    refuse_other_kinds(text, Key::Kind::passphrase, name);
  }
  const auto guarded = [](const SecretText& form) { return GuardedBytes(bytes_of(view_of(form))); };
  KeyMaterial key{Key::Kind::passphrase, KeyFamily::passphrase, guarded(to_nfc(text, name))};
  for (const SecretText& form : older_nfc_forms(text)) key.older_forms.push_back(guarded(form));
  return key_from(std::move(key));
}

Key parse_passphrase_file(std::string_view text, const std::string& name) {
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

}  // namespace arc::detail
