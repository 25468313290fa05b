#include "format/fields.hpp"

#include <charconv>

#include "arc/error.hpp"

namespace arc::detail {

bool FieldReader::accept(std::string_view literal) {
  if (!rest_.starts_with(literal)) return false;
  rest_.remove_prefix(literal.size());
  return true;
}

void FieldReader::expect(std::string_view literal) {
  if (!accept(literal)) refuse();
}

std::string_view FieldReader::word() {
  const std::string_view found = rest_.substr(0, rest_.find(' '));
  rest_.remove_prefix(found.size());
  return found;
}

std::uint64_t FieldReader::number(std::string_view before) {
  expect(before);
  const std::string_view digits = word();
  const char* const end = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error == std::errc::result_out_of_range || value > INT64_MAX) refuse_limit("below 2^63");
  if (error != std::errc() || stop != end || (digits.size() > 1 && digits[0] == '0')) refuse();
  return value;
}

std::uint64_t FieldReader::number(std::string_view before, std::uint64_t least,
                                  std::uint64_t most) {
  const std::uint64_t value = number(before);
  if (value < least || value > most) {
    refuse_limit(std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

void FieldReader::hex(std::string_view before, MutableBytes out) {
  expect(before);
  if (!from_hex(word(), out)) refuse();
}

void FieldReader::expect_end() const {
  if (!rest_.empty()) refuse();
}

void FieldReader::refuse() const {
  throw Error(Code::unsupported, "this arc does not understand the header line " + quoted_line(),
              "the archive needs a newer arc");
}

void FieldReader::refuse_limit(const std::string& limit) const {
  throw Error(Code::unsupported,
              "the header line " + quoted_line() + " is past the format's limit (" + limit + ")",
              "it was not written by this version of arc; a newer one may read it");
}

std::string FieldReader::quoted_line() const {
  constexpr std::size_t longest = 80;
  std::string quoted = "'";
  return quoted.append(line_.substr(0, longest)).append(line_.size() > longest ? "...'" : "'");
}

}  // namespace arc::detail
