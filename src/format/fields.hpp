#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace arc::detail {

/// Reads one header line from left to right. Anything unexpected throws `Code::unsupported`: the
/// checksum has passed by then, so the line was written that way.
class FieldReader {
 public:
  explicit FieldReader(std::string_view line) : line_(line), rest_(line) {}

  bool accept(std::string_view literal);
  void expect(std::string_view literal);
  /// Up to the next space, or the end.
  std::string_view word();
  std::uint64_t number(std::string_view before);
  std::uint64_t number(std::string_view before, std::uint64_t least, std::uint64_t most);
  void hex(std::string_view before, MutableBytes out);
  std::string_view rest() const { return rest_; }
  void expect_end() const;

  [[noreturn]] void refuse() const;
  [[noreturn]] void refuse_limit(const std::string& limit) const;

 private:
  std::string quoted_line() const;

  std::string_view line_;
  std::string_view rest_;
};

}  // namespace arc::detail
