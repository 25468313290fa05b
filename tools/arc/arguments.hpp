#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arc::cli {

/// A command's parsed words. Options go by their long names, such as "--output". Whatever is wrong
/// with a value throws `Code::usage`.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> options;
  std::vector<std::string> operands;
  /// How many of the operands came after "--".
  std::size_t after_dashes = 0;

  bool has(std::string_view option) const { return options.contains(option); }
  std::vector<std::string> all(std::string_view option) const;
  std::optional<std::string> text(std::string_view option) const;
  std::optional<std::uint64_t> size(std::string_view option) const;
  std::optional<std::uint64_t> number(
      std::string_view option, std::uint64_t least = 0,
      std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;

  /// Refuses `option` together with any of `others`.
  void exclude(std::string_view option, std::initializer_list<std::string_view> others) const;
  /// Refuses `option` without `needed`.
  void require(std::string_view option, std::string_view needed) const;
};

/// As in dd: 64M, 64m and 64MiB are binary, 4GB is decimal. `option` is for errors.
std::uint64_t parse_size(std::string_view option, std::string_view text);
std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t least,
                           std::uint64_t most);

}  // namespace arc::cli
