#include "crypto/base64.hpp"

#include <sodium.h>

namespace arc::detail {

std::string to_base64(Bytes bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  if (!bytes.empty()) {
    sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(),
                      sodium_base64_VARIANT_ORIGINAL);
  }
  text.pop_back();
  return text;
}

std::optional<ByteVector> from_base64(std::string_view text) {
  ByteVector bytes(text.size());
  const auto filled = from_base64(text, bytes);
  if (!filled) return std::nullopt;
  bytes.resize(filled->size());
  return bytes;
}

std::optional<Bytes> from_base64(std::string_view text, MutableBytes room) {
  if (text.empty()) return Bytes();
  // libsodium 1.0.18 takes bytes past ASCII for "/".
  if (std::any_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; })) {
    return std::nullopt;
  }
  std::size_t size = 0;
  if (sodium_base642bin(room.data(), room.size(), text.data(), text.size(), nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  return room.first(size);
}

}  // namespace arc::detail
