#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "arc/error.hpp"

// How stored things are named, on local disks and remotes alike.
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
std::string_view take_until(std::string_view& text, char separator);

/// A name, cut so that `folder + leaf` gives it back.
struct PathParts {
  std::string folder;
  std::string leaf;
};
PathParts split_path(const std::string& path);

/// K, if `leaf` is the file of chunk K of the archive `archive_leaf`.
std::optional<std::uint32_t> chunk_number_in(std::string_view leaf, std::string_view archive_leaf);

/// How the temporary names for an archive and its chunk files start. They are hidden, short
/// whatever the archive is called, and hold no second dot, so that no `NAME.*` matches them.
std::string temporary_prefix(std::string_view archive_leaf);
/// A new name under which to write `leaf`.
std::string temporary_leaf(std::string_view leaf);

Error already_exists(const std::string& name);

}  // namespace arc::detail
