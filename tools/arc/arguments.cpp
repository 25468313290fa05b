#include "arguments.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "arc/error.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

constexpr std::uint64_t largest_number = std::numeric_limits<std::uint64_t>::max();

std::optional<std::uint64_t> unit_named(std::string suffix) {
  if (suffix.empty() || suffix == "B" || suffix == "c") return 1;
  if (suffix == "w") return 2;
  if (suffix == "b") return 512;
  for (char& c : suffix) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const std::size_t power = std::string_view("kmgtpe").find(suffix.front());
  const std::string rest = suffix.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "ib" || rest == "b")) return {};
  std::uint64_t unit = 1;
  for (std::size_t i = 0; i <= power; ++i) unit *= rest == "b" ? 1000 : 1024;
  return unit;
}

}  // namespace

std::uint64_t parse_size(std::string_view option, std::string_view text) {
  const char* end = text.data() + text.size();
  std::uint64_t count = 0;
  const auto [suffix, fault] = std::from_chars(text.data(), end, count);
  const auto unit = unit_named({suffix, end});
  if (fault == std::errc::invalid_argument || !unit) {
    throw Error(Code::usage, concat(option, ": '", text, "' is not a size"),
                "give a whole number and a unit, such as 4096, 64M or 64MiB (binary) or 4GB "
                "(decimal)");
  }
  if (fault != std::errc{} || count > largest_number / *unit) {
    throw Error(Code::usage, concat(option, ": '", text, "' is too large"),
                "sizes must be below 16 EiB");
  }
  return count * *unit;
}

std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t least,
                           std::uint64_t most) {
  const char* end = text.data() + text.size();
  std::uint64_t value = 0;
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault == std::errc{} && stop == end && value >= least && value <= most) return value;
  const std::string range =
      most == largest_number ? concat("of at least ", least) : concat("from ", least, " to ", most);
  throw Error(Code::usage, concat(option, " cannot be '", text, "'"),
              "give a whole number " + range);
}

std::vector<std::string> Arguments::all(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view option) const {
  if (!has(option)) return {};
  return all(option).front();
}

std::optional<std::uint64_t> Arguments::size(std::string_view option) const {
  if (const auto value = text(option)) return parse_size(option, *value);
  return {};
}

std::optional<std::uint64_t> Arguments::number(std::string_view option, std::uint64_t least,
                                               std::uint64_t most) const {
  if (const auto value = text(option)) return parse_number(option, *value, least, most);
  return {};
}

void Arguments::exclude(std::string_view option,
                        std::initializer_list<std::string_view> others) const {
  for (const std::string_view other : others) {
    if (has(option) && has(other)) {
      throw Error(Code::usage, concat(option, " and ", other, " cannot be used together"),
                  "leave one of them out");
    }
  }
}

void Arguments::require(std::string_view option, std::string_view needed) const {
  if (has(option) && !has(needed)) {
    throw Error(Code::usage, concat(option, " needs ", needed),
                concat("add ", needed, ", or leave ", option, " out"));
  }
}

}  // namespace arc::cli
