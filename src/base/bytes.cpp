#include "base/bytes.hpp"

#include <cstring>

namespace arc::detail {

static constexpr std::string_view hex_digits = "0123456789abcdef";

std::size_t length_before_nuls(Bytes bytes) {
  static constexpr ByteArray<256> nuls{};
  std::size_t length = bytes.size();
  while (length >= nuls.size() &&
         std::memcmp(&bytes[length - nuls.size()], nuls.data(), nuls.size()) == 0) {
    length -= nuls.size();
  }
  while (length > 0 && bytes[length - 1] == 0) --length;
  return length;
}

std::string to_hex(Bytes bytes) {
  std::string hex;
  for (const std::uint8_t byte : bytes) {
    hex += hex_digits[byte >> 4];
    hex += hex_digits[byte & 15];
  }
  return hex;
}

bool from_hex(std::string_view hex, MutableBytes out) {
  if (hex.size() != 2 * out.size()) return false;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::size_t high = hex_digits.find(hex[2 * i]);
    const std::size_t low = hex_digits.find(hex[2 * i + 1]);
    if (high == std::string_view::npos || low == std::string_view::npos) return false;
    out[i] = static_cast<std::uint8_t>(high << 4 | low);
  }
  return true;
}

}  // namespace arc::detail
