#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace arc::cli {

inline void append_part(std::string& to, std::string_view part) {
  to += part;
}

void append_part(std::string& to, char part) = delete;

template <std::integral Number>
void append_part(std::string& to, Number part) {
  to += std::to_string(part);
}

/// Joins strings and whole numbers.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

/// Shows as \xNN all that could steer a terminal or disguise a line, and all that is not UTF-8.
std::string harmless(std::string_view text);
/// The same for one line of JSON, in which they become \uNNNN and so keep their meaning.
std::string harmless_json(std::string_view json);

/// "512 B" or "1.5 GiB".
std::string short_size(double bytes);
/// "0:07" or "2:05:30".
std::string clock_time(double seconds);
/// "1 chunk" or "2 chunks".
std::string counted(std::uint64_t count, std::string_view noun);
/// `text` and then spaces, at least one, up to `width`.
std::string padded(std::string text, std::size_t width);

}  // namespace arc::cli
