#include "keys/normal_forms.hpp"

#include <utf8proc.h>

#include <functional>

#include "keys/settled_characters.hpp"

namespace arc::detail {
namespace {

using Characters = std::vector<utf8proc_int32_t, WipingAllocator<utf8proc_int32_t>>;
using CharacterTest = std::function<bool(utf8proc_int32_t)>;

/// Calls `visit` with each character and its bytes. False if the text is not UTF-8.
template <class Visit>
bool for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(bytes_of(text).data(), static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (length <= 0) return false;
    visit(code, text.substr(0, static_cast<std::size_t>(length)));
    text.remove_prefix(static_cast<std::size_t>(length));
  }
  return true;
}

// utf8proc_NFC() would leave copies of the secret in freed memory.
void append_nfc(SecretText& to, std::string_view text) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const auto decompose = [&](utf8proc_int32_t* out, utf8proc_ssize_t room) {
    return utf8proc_decompose(bytes_of(text).data(), static_cast<utf8proc_ssize_t>(text.size()),
                              out, room, options);
  };
  const auto checked = [](utf8proc_ssize_t length) {
    if (length >= 0) return static_cast<std::size_t>(length);
    throw Error(Code::usage,
                std::string("cannot normalise a passphrase: ") + utf8proc_errmsg(length));
  };
  const utf8proc_ssize_t count = decompose(nullptr, 0);
  Characters codes(checked(count) + 1);
  const std::size_t length =
      checked(utf8proc_reencode(codes.data(), decompose(codes.data(), count), options));
  append(to, {reinterpret_cast<const char*>(codes.data()), length});
}

/// NFC as it would be if the characters that are `unknown` had not been assigned.
SecretText nfc_around(std::string_view text, const CharacterTest& unknown) {
  // utf8proc 2.8 drops U+11A7 after a Hangul syllable. It combines with nothing, so it too can be
  // kept out of utf8proc's sight, and the passphrase does not depend on the library's version.
  constexpr utf8proc_int32_t mishandled = 0x11A7;
  SecretText normal;
  const char* start = text.data();
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    if (code != mishandled && !unknown(code)) return;
    append_nfc(normal, {start, bytes.data()});
    append(normal, bytes);
    start = bytes.data() + bytes.size();
  });
  append_nfc(normal, {start, text.data() + text.size()});
  return normal;
}

SecretText plain_nfc(std::string_view text) {
  return nfc_around(text, [](utf8proc_int32_t /*code*/) { return false; });
}

bool may_be_recent(utf8proc_int32_t code) {
  return code > 0x7F &&
         std::none_of(std::begin(settled_characters), std::end(settled_characters),
                      [&](CharacterRun run) { return code >= run.first && code <= run.last; });
}

/// The first few recent characters on which the result may depend.
Characters recent_characters_that_count(std::string_view text, const SecretText& normal) {
  constexpr std::size_t most_examined = 64;
  constexpr std::size_t most_counted = 4;
  Characters examined;
  Characters counted;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view /*bytes*/) {
    if (examined.size() == most_examined || counted.size() == most_counted ||
        !may_be_recent(code) ||
        std::find(examined.begin(), examined.end(), code) != examined.end()) {
      return;
    }
    examined.push_back(code);
    const auto is_this = [&](utf8proc_int32_t other) { return other == code; };
    if (utf8proc_get_property(code)->combining_class != 0 || nfc_around(text, is_this) != normal) {
      counted.push_back(code);
    }
  });
  return counted;
}

}  // namespace

SecretText to_nfc(std::string_view text, const std::string& what) {
  if (for_each_character(text, [](utf8proc_int32_t /*code*/, std::string_view /*bytes*/) {})) {
    return plain_nfc(text);
  }
  throw Error(Code::usage, what + " is not valid UTF-8",
              "save it as UTF-8; `iconv -f CP1252 -t UTF-8` converts older Western text");
}

// Which characters an older library lacked is not known, so each choice among them is a form.
std::vector<SecretText> older_nfc_forms(std::string_view text) {
  const SecretText normal = plain_nfc(text);
  if (view_of(normal) == text) return {};
  std::vector<SecretText> forms;
  const auto add_without = [&](const CharacterTest& unknown) {
    SecretText form = nfc_around(text, unknown);
    if (form != normal && std::find(forms.begin(), forms.end(), form) == forms.end()) {
      forms.push_back(std::move(form));
    }
  };
  add_without(may_be_recent);
  const Characters recent = recent_characters_that_count(text, normal);
  for (unsigned choice = 1; choice < 1U << recent.size(); ++choice) {
    add_without([&](utf8proc_int32_t code) {
      const auto found = std::find(recent.begin(), recent.end(), code);
      return (choice >> (found - recent.begin()) & 1) != 0;
    });
  }
  return forms;
}

bool has_unassigned_characters(std::string_view text) {
  bool found = false;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view /*bytes*/) {
    found |= utf8proc_category(code) == UTF8PROC_CATEGORY_CN;
  });
  return found;
}

}  // namespace arc::detail
