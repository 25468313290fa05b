#include "tar/acl.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "tar/member.hpp"

namespace arc::tar {
namespace {

using AclTag = AclEntry::Tag;

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<std::uint64_t> acl_id_in(std::string_view text) {
  std::uint64_t id = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return id;
}

/// libacl writes a blank, a comma, a colon or a backslash in a name as \ooo or \\.
std::string acl_name_in(std::string_view text) {
  std::string name;
  for (std::size_t at = 0; at < text.size(); ++at) {
    name += text[at];
    if (text[at] != '\\') continue;
    const std::string_view digits = text.substr(at + 1, 3);
    std::uint8_t code = 0;
    const char* const end = digits.data() + digits.size();
    if (digits.starts_with('\\')) {
      ++at;
    } else if (digits.size() == 3 && std::from_chars(digits.data(), end, code, 8).ptr == end &&
               code != 0) {
      name.back() = static_cast<char>(code);
      at += 3;
    }
  }
  return name;
}

std::optional<std::uint8_t> acl_rights_in(std::string_view text) {
  if (text.empty() || text.find_first_not_of("rwx-") != std::string_view::npos) return std::nullopt;
  const auto bit = [&](char letter, int value) {
    return text.find(letter) != std::string_view::npos ? value : 0;
  };
  return static_cast<std::uint8_t>(bit('r', 4) | bit('w', 2) | bit('x', 1));
}

/// From "TAG:WHO:RIGHTS", to which star and bsdtar add ":ID".
std::optional<AclEntry> acl_entry_in(std::string_view text) {
  const auto take_field = [&] { return without_blanks(take_until(text, ':')); };
  const std::string_view tag = take_field();
  const auto is = [&](std::string_view word) { return tag == word || tag == word.substr(0, 1); };
  std::string_view who = take_field();
  // Solaris writes "mask:rwx" and "other:rwx".
  const auto rights = acl_rights_in(text.empty() ? std::exchange(who, {}) : take_field());
  if (!rights) return std::nullopt;
  if (is("mask")) return AclEntry{AclTag::mask, *rights};
  if (is("other")) return AclEntry{AclTag::other, *rights};
  if (!is("user") && !is("group")) return std::nullopt;
  if (who.empty()) return AclEntry{is("user") ? AclTag::owner : AclTag::owning_group, *rights};
  AclEntry entry{is("user") ? AclTag::user : AclTag::group, *rights, {}, acl_id_in(who)};
  if (!entry.id) entry.name = acl_name_in(who);
  if (const auto id = acl_id_in(take_field())) entry.id = id;
  return entry;
}

std::uint32_t little_endian_in(std::string_view bytes) {
  std::uint32_t value = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    value = value << 8 | static_cast<std::uint8_t>(*byte);
  }
  return value;
}

}  // namespace

bool add_acl_text(std::string_view text, Acl& acl, Acl& defaults) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    line = line.substr(0, line.find('#'));
    while (!line.empty()) {
      std::string_view item = without_blanks(take_until(line, ','));
      if (item.empty()) continue;
      const bool is_default = item.starts_with("default") || item.starts_with("d:");
      // Solaris has no colon after the word.
      if (is_default) item.remove_prefix(item[1] == ':' ? 1 : std::string_view("default").size());
      if (is_default && item.starts_with(':')) item.remove_prefix(1);
      auto entry = acl_entry_in(item);
      if (!entry) return false;
      (is_default ? defaults : acl).push_back(std::move(*entry));
    }
  }
  return true;
}

// A version of 4 bytes, and then for each entry a tag and rights of 2 bytes each and an id of 4.
bool add_acl_xattr(std::string_view value, Acl& acl) {
  if (value.size() % 8 != 4 || little_endian_in(value.substr(0, 4)) != 2) return false;
  Acl stored;
  for (value.remove_prefix(4); !value.empty(); value.remove_prefix(8)) {
    const std::uint32_t tag = little_endian_in(value.substr(0, 2));
    const std::uint32_t rights = little_endian_in(value.substr(2, 2));
    if (!std::has_single_bit(tag) || tag > 32 || rights > 7) return false;
    AclEntry& entry = stored.emplace_back();
    entry.tag = static_cast<AclTag>(tag);
    entry.rights = static_cast<std::uint8_t>(rights);
    if (entry.tag == AclTag::user || entry.tag == AclTag::group) {
      entry.id = little_endian_in(value.substr(4, 4));
    }
  }
  const auto is_alike = [](const AclEntry& one, const AclEntry& other) {
    return one.tag == other.tag && one.rights == other.rights;
  };
  if (acl.empty()) {
    acl = std::move(stored);
  } else if (std::ranges::equal(acl, stored, is_alike)) {
    for (std::size_t i = 0; i < acl.size(); ++i) {
      if (!acl[i].id) acl[i].id = stored[i].id;
    }
  }
  return true;
}

}  // namespace arc::tar
