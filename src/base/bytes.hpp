#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arc/io.hpp"

namespace arc::detail {

template <std::size_t Size>
using ByteArray = std::array<std::uint8_t, Size>;
using ByteVector = std::vector<std::uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline void copy_bytes(Bytes from, std::uint8_t* to) {
  std::copy(from.begin(), from.end(), to);
}

inline void append(ByteVector& to, Bytes bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

inline bool same_bytes(Bytes first, Bytes second) {
  return text_of(first) == text_of(second);
}

/// The length of `bytes` without the NULs at its end.
std::size_t length_before_nuls(Bytes bytes);

template <class Integer>
Integer load_big_endian(const std::uint8_t* at) {
  Integer value = 0;
  for (std::size_t i = 0; i < sizeof value; ++i) value = static_cast<Integer>(value << 8 | at[i]);
  return value;
}

template <class Integer>
Integer load_little_endian(const std::uint8_t* at) {
  Integer value = 0;
  for (std::size_t i = sizeof value; i-- > 0;) value = static_cast<Integer>(value << 8 | at[i]);
  return value;
}

template <class Integer>
void store_big_endian(Integer value, std::uint8_t* at) {
  for (std::size_t i = sizeof value; i-- > 0; value >>= 8) at[i] = static_cast<std::uint8_t>(value);
}

template <class Integer>
void store_little_endian(Integer value, std::uint8_t* at) {
  for (std::size_t i = 0; i < sizeof value; ++i, value >>= 8) {
    at[i] = static_cast<std::uint8_t>(value);
  }
}

/// Lower-case hex. Neither direction takes constant time, so neither is for secrets.
std::string to_hex(Bytes bytes);
/// False unless `hex` is exactly `out.size()` bytes in lower case.
bool from_hex(std::string_view hex, MutableBytes out);

}  // namespace arc::detail
