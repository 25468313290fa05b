#include "text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace arc::cli {
namespace {

struct Character {
  std::optional<char32_t> code;  ///< unset for a byte that is not UTF-8
  std::string_view bytes;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const Character stray{{}, text.substr(0, 1)};
  if (lead < 0x80) return {lead, stray.bytes};
  const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return stray;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return stray;
    code = code << 6 | static_cast<char32_t>(next & 0x3F);
  }
  constexpr std::array<char32_t, 3> least = {0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < least.at(length - 2) || code > 0x10FFFF || surrogate) return stray;
  return {code, text.substr(0, length)};
}

/// Controls, line separators, and the marks that change the direction of text.
bool steers_display(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string hex_digits(char32_t value, int count) {
  std::string digits;
  while (count-- > 0) digits += std::string_view("0123456789abcdef").at(value >> 4 * count & 15U);
  return digits;
}

}  // namespace

std::string harmless(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code && !steers_display(*code)) {
      shown += bytes;
    } else {
      for (const char byte : bytes) {
        shown.append("\\x").append(hex_digits(static_cast<unsigned char>(byte), 2));
      }
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

std::string harmless_json(std::string_view json) {
  std::string shown;
  while (!json.empty()) {
    const auto [code, bytes] = first_character(json);
    if (code && steers_display(*code)) {
      shown.append("\\u").append(hex_digits(*code, 4));
    } else {
      shown += bytes;
    }
    json.remove_prefix(bytes.size());
  }
  return shown;
}

std::string short_size(double bytes) {
  static constexpr std::array units = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1023.95 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  if (unit == 0) return concat(std::llround(bytes), units.front());
  const auto tenths = std::llround(bytes * 10);
  return concat(tenths / 10, ".", tenths % 10, units.at(unit));
}

std::string clock_time(double seconds) {
  const auto whole = std::llround(std::min(seconds, 1e12));
  const auto two_digits = [](auto part) { return concat(":", part / 10, part % 10); };
  if (whole < 3600) return concat(whole / 60, two_digits(whole % 60));
  return concat(whole / 3600, two_digits(whole / 60 % 60), two_digits(whole % 60));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(text.size() + 1, width), ' ');
  return text;
}

}  // namespace arc::cli
