#include "base/names.hpp"

#include <string>

#include "arc/error.hpp"

namespace arc {
namespace {

template <class Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, std::string_view name,
           const std::string& what) {
  if (const auto found = detail::find_named<Enum>(names, name)) return *found;
  std::string hint = "choose one of:";
  for (const std::string_view known : names) hint.append(" ").append(known);
  throw Error(Code::usage, "unknown " + what + " '" + std::string(name) + "'", hint);
}

}  // namespace

std::string_view name_of(Cipher cipher) {
  return detail::cipher_names.at(static_cast<std::size_t>(cipher));
}

std::string_view name_of(Mac mac) {
  return detail::mac_names.at(static_cast<std::size_t>(mac));
}

std::string_view name_of(Kdf kdf) {
  return detail::kdf_names.at(static_cast<std::size_t>(kdf));
}

std::string_view name_of(Compression compression) {
  return detail::compression_names.at(static_cast<std::size_t>(compression));
}

Cipher cipher_named(std::string_view name) {
  return named<Cipher>(detail::cipher_names, name, "cipher");
}

Mac mac_named(std::string_view name) {
  constexpr std::array<std::string_view, 2> short_names = {"hmac-sha256", "gmac"};
  if (const auto found = detail::find_named<Mac>(detail::mac_names, name)) return *found;
  return named<Mac>(short_names, name, "MAC");
}

Kdf kdf_named(std::string_view name) {
  return named<Kdf>(detail::kdf_names, name, "KDF");
}

Compression compression_named(std::string_view name) {
  return named<Compression>(detail::compression_names, name, "compression");
}

}  // namespace arc
