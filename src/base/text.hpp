#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace arc::detail {

/// The value of `text`, if all of it is one decimal number.
template <class Integer>
std::optional<Integer> whole_number(std::string_view text) {
  Integer value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Takes the text before the next `separator` off the front of `text`.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

}  // namespace arc::detail
