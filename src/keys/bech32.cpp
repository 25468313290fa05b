#include "keys/bech32.hpp"

#include <algorithm>

namespace arc::detail {
namespace {

constexpr std::string_view bech32_alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";

class Bech32Checksum {
 public:
  static constexpr unsigned symbols = 6;

  explicit Bech32Checksum(std::string_view prefix) {
    for (const char c : prefix) add(static_cast<std::uint32_t>(ascii_lower(c)) >> 5);
    add(0);
    for (const char c : prefix) add(static_cast<std::uint32_t>(ascii_lower(c)) & 31);
  }

  void add(std::uint32_t symbol) {
    static constexpr std::array<std::uint32_t, 5> generator = {0x3B6A57B2, 0x26508E6D, 0x1EA119FA,
                                                               0x3D4233DD, 0x2A1462B3};
    std::uint32_t top = state_ >> 25;
    state_ = (state_ & 0x1FFFFFF) << 5 ^ symbol;
    for (const std::uint32_t term : generator) {
      state_ ^= term * (top & 1);
      top >>= 1;
    }
  }

  std::uint32_t finish() {
    for (unsigned i = 0; i < symbols; ++i) add(0);
    return state_ ^ 1;
  }

  /// Once the checksum's own symbols have been added too.
  bool holds() const { return state_ == 1; }

 private:
  std::uint32_t state_ = 1;
};

}  // namespace

char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

char ascii_upper(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

SecretText to_bech32(std::string_view prefix, Bytes key) {
  SecretText text;
  append(text, prefix);
  text.push_back('1');
  Bech32Checksum checksum(prefix);
  for (std::size_t bit = 0; bit < key.size() * 8; bit += 5) {
    const std::size_t at = bit / 8;
    const std::uint32_t pair = key[at] * 256U + (at + 1 < key.size() ? key[at + 1] : 0U);
    const std::uint32_t symbol = pair >> (11 - bit % 8) & 31;
    checksum.add(symbol);
    text.push_back(bech32_alphabet[symbol]);
  }
  const std::uint32_t sum = checksum.finish();
  for (unsigned i = Bech32Checksum::symbols; i-- > 0;) {
    text.push_back(bech32_alphabet[sum >> 5 * i & 31]);
  }
  if (prefix.front() != ascii_lower(prefix.front())) {
    std::transform(text.begin(), text.end(), text.begin(), ascii_upper);
  }
  return text;
}

std::optional<Secret<32>> from_bech32(std::string_view prefix, std::string_view text) {
  if (text.size() != prefix.size() + bech32_key_length) return {};
  Secret<32> key;
  for (std::size_t bit = 0; bit < key.size() * 8; ++bit) {
    const std::size_t symbol = bech32_alphabet.find(ascii_lower(text[prefix.size() + 1 + bit / 5]));
    key.at(bit / 8) |= static_cast<std::uint8_t>((symbol >> (4 - bit % 5) & 1) << (7 - bit % 8));
  }
  // Encoding it again checks the prefix, the alphabet, the padding and the checksum at once.
  const SecretText expected = to_bech32(prefix, key);
  for (const auto to_case : {ascii_lower, ascii_upper}) {
    const auto same = [&](char given, char wanted) { return given == to_case(wanted); };
    if (std::equal(text.begin(), text.end(), expected.begin(), same)) return key;
  }
  return {};
}

std::optional<std::string_view> checked_bech32_prefix(std::string_view text) {
  const std::size_t separator = text.rfind('1');
  if (separator == std::string_view::npos || text.size() - separator <= Bech32Checksum::symbols) {
    return {};
  }
  const auto is_all = [&](char (*to_case)(char)) {
    return std::all_of(text.begin(), text.end(), [&](char c) { return c == to_case(c); });
  };
  Bech32Checksum checksum(text.substr(0, separator));
  for (const char c : text.substr(separator + 1)) {
    const std::size_t symbol = bech32_alphabet.find(ascii_lower(c));
    if (symbol == std::string_view::npos) return {};
    checksum.add(static_cast<std::uint32_t>(symbol));
  }
  if (!checksum.holds() || !(is_all(ascii_lower) || is_all(ascii_upper))) return {};
  return text.substr(0, separator);
}

}  // namespace arc::detail
