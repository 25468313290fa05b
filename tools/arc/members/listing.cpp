#include "listing.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <utility>

#include "os/calendar.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

struct KindNames {
  char letter;
  std::string_view word;
};

KindNames names_of(Member::Kind kind) {
  constexpr std::array<KindNames, 7> by_type_flag = {{{'-', "file"},
                                                      {'h', "hard-link"},
                                                      {'l', "symlink"},
                                                      {'c', "character-device"},
                                                      {'b', "block-device"},
                                                      {'d', "directory"},
                                                      {'p', "fifo"}}};
  if (kind == Member::Kind::other) return {'M', "other"};
  return by_type_flag.at(static_cast<std::size_t>(kind) - '0');
}

std::string mode_letters(const Member& member) {
  std::string letters(1, names_of(member.kind).letter);
  for (unsigned who = 0; who < 3; ++who) {
    const unsigned rights = member.mode >> (6 - 3 * who);
    const bool is_special = (member.mode & 04000U >> who) != 0;
    const std::string_view last = !is_special ? "-x" : who == 2 ? "Tt" : "Ss";
    letters += {(rights & 4) != 0 ? 'r' : '-', (rights & 2) != 0 ? 'w' : '-', last[rights & 1]};
  }
  return letters;
}

std::string local_minute(std::int64_t seconds) {
  const std::optional<std::tm> parts = os::local_time(seconds);
  if (!parts) return concat(seconds);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M", &*parts)};
}

/// Null where JSON can hold the text itself.
Json hex_unless_plain(const std::string& text) {
  if (harmless(text) == text) return {};
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char c : text) hex += {digits[c >> 4 & 15], digits[c & 15]};
  return hex;
}

}  // namespace

std::string escaped_name(const std::string& name) {
  if (std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~' && c != '\\'; })) {
    return name;
  }
  std::string doubled;
  for (const char c : name) doubled.append(c == '\\' ? 2 : 1, c);
  // `harmless` knows what to escape, and spells it \xNN.
  const std::string shown = harmless(doubled);
  std::string escaped;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    escaped += shown[at];
    if (shown[at] != '\\') continue;
    if (shown[++at] == '\\') {
      escaped += '\\';
      continue;
    }
    unsigned byte = 0;
    std::from_chars(&shown[at + 1], &shown[at + 3], byte, 16);
    at += 2;
    if (byte >= '\a' && byte <= '\r') {
      escaped += std::string_view("abtnvfr")[byte - '\a'];
    } else {
      escaped += concat(byte >> 6, byte >> 3 & 7, byte & 7);
    }
  }
  return escaped;
}

std::string LongListing::line_of(const Member& member) {
  const std::string owner =
      concat(member.user.empty() ? concat(member.uid) : escaped_name(member.user), "/",
             member.group.empty() ? concat(member.gid) : escaped_name(member.group), " ");
  const std::string size = member.is_device()
                               ? concat(member.device_major, ",", member.device_minor)
                               : concat(member.size);
  std::string time = local_minute(member.mtime);
  owner_and_size_width_ = std::max(owner_and_size_width_, owner.size() + size.size());
  time_width_ = std::max(time_width_, time.size());
  time.resize(time_width_, ' ');
  const std::string gap(owner_and_size_width_ - owner.size() - size.size(), ' ');
  const char* const arrow = member.kind == Member::Kind::symlink ? " -> " : " link to ";
  return concat(mode_letters(member), " ", owner, gap, size, " ", time, " ",
                escaped_name(member.name), member.is_link() ? arrow : "",
                escaped_name(member.link));
}

Json::Fields member_fields(const Member& member, const std::vector<ChunkFile>& files) {
  const auto text_or_null = [](const std::string& text) { return text.empty() ? Json() : text; };
  const auto name_of = [](const ChunkFile& held) { return Json(held.file); };
  return {{"name", member.name},
          {"name_hex", hex_unless_plain(member.name)},
          {"type", names_of(member.kind).word},
          {"size", member.size},
          {"mode", member.mode},
          {"uid", member.uid},
          {"gid", member.gid},
          {"user", text_or_null(member.user)},
          {"group", text_or_null(member.group)},
          {"mtime", member.mtime},
          {"mtime_nanoseconds", member.mtime_nanoseconds},
          {"link", text_or_null(member.link)},
          {"link_hex", hex_unless_plain(member.link)},
          {"device_major", member.is_device() ? Json(member.device_major) : Json()},
          {"device_minor", member.is_device() ? Json(member.device_minor) : Json()},
          {"offset", member.offset},
          {"data_offset", member.data_offset},
          {"end", member.end},
          {"files", files.empty() ? Json() : Json::array(files, name_of)}};
}

}  // namespace arc::cli
