#include "text.hpp"

#include <utf8proc.h>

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
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (length <= 0) return {{}, text.substr(0, 1)};
  return {static_cast<char32_t>(code), text.substr(0, static_cast<std::size_t>(length))};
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
