#include "format/public_label.hpp"

#include <utf8proc.h>

#include <charconv>

#include "arc/error.hpp"
#include "base/text.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view public_label_start = "label: ";

bool is_utf8_without_nuls(std::string_view text) {
  for (Bytes rest = bytes_of(text); !rest.empty();) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(rest.data(), static_cast<utf8proc_ssize_t>(rest.size()), &code);
    if (length <= 0 || code == 0) return false;
    rest = rest.subspan(static_cast<std::size_t>(length));
  }
  return true;
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const std::uint8_t byte : bytes_of(text)) {
    if (byte >= ' ' && byte <= '~' && byte != '%') {
      encoded += static_cast<char>(byte);
    } else {
      encoded += {'%', digits[byte >> 4], digits[byte & 15]};
    }
  }
  return encoded;
}

// What is ill-formed gives text that does not encode back to it.
std::string percent_decoded(std::string_view encoded) {
  std::string text;
  for (std::size_t at = 0; at < encoded.size(); ++at) {
    auto byte = static_cast<std::uint8_t>(encoded[at]);
    if (byte == '%' && at + 2 < encoded.size()) {
      std::from_chars(encoded.data() + at + 1, encoded.data() + at + 3, byte, 16);
      at += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

}  // namespace

std::string public_label_line(std::string_view label) {
  if (label.empty()) return {};
  if (label.size() > max_public_label_size) {
    throw Error(Code::usage, "the label has " + std::to_string(label.size()) +
                                 " bytes, and may have at most " +
                                 std::to_string(max_public_label_size));
  }
  if (!is_utf8_without_nuls(label)) {
    throw Error(Code::usage, "the label is not UTF-8 text", "convert it with iconv -t UTF-8");
  }
  return std::string(public_label_start) + percent_encoded(label) + "\n";
}

std::string public_label_of(const Header& header) {
  std::string_view rest = header.description;
  std::string_view line = take_until(rest, '\n');
  if (!line.starts_with(public_label_start)) return {};
  line.remove_prefix(public_label_start.size());
  std::string label = percent_decoded(line);
  const bool is_sound = label.size() <= max_public_label_size && is_utf8_without_nuls(label) &&
                        percent_encoded(label) == line;
  return is_sound ? label : std::string();
}

}  // namespace arc::detail
