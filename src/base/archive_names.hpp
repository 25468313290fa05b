#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the name of an archive says by its spelling alone. The command includes this too.
namespace arc::detail {

inline constexpr std::string_view remote_prefix = "rclone:";
/// A fixed width keeps `cat NAME.*` in order.
inline constexpr std::size_t chunk_digits = 6;
inline constexpr std::uint32_t max_chunk_files = 1'000'000;

inline bool is_remote(std::string_view name) {
  return name.starts_with(remote_prefix);
}

inline std::string with_chunk_number(const std::string& archive, std::uint64_t chunk) {
  const std::string digits = std::to_string(chunk);
  return archive + "." + std::string(chunk_digits - std::min(chunk_digits, digits.size()), '0') +
         digits;
}

/// The number at the end of a chunk file's name.
inline std::optional<std::uint32_t> chunk_number_in_name(std::string_view name) {
  if (name.size() <= chunk_digits || name[name.size() - chunk_digits - 1] != '.') return {};
  std::uint32_t number = 0;
  for (const char digit : name.substr(name.size() - chunk_digits)) {
    if (digit < '0' || digit > '9') return {};
    number = number * 10 + static_cast<std::uint32_t>(digit - '0');
  }
  return number;
}

/// NAME for NAME.000012. Any other name stays as it is.
inline std::string_view without_chunk_number(std::string_view name) {
  return chunk_number_in_name(name) ? name.substr(0, name.size() - chunk_digits - 1) : name;
}

/// K, if `name` is the file of chunk K of `archive`.
inline std::optional<std::uint32_t> chunk_number_in(std::string_view name,
                                                    std::string_view archive) {
  return without_chunk_number(name) == archive ? chunk_number_in_name(name) : std::nullopt;
}

}  // namespace arc::detail
