#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "arc/io.hpp"
#include "base/secret.hpp"

// The text of passphrase and key files, in memory that is wiped.
namespace arc::detail {

template <class Value>
struct WipingAllocator {
  using value_type = Value;

  WipingAllocator() = default;
  template <class Other>
  explicit WipingAllocator(const WipingAllocator<Other>& /*other*/) {}

  Value* allocate(std::size_t count) { return std::allocator<Value>().allocate(count); }
  void deallocate(Value* memory, std::size_t count) {
    wipe(memory, count * sizeof(Value));
    std::allocator<Value>().deallocate(memory, count);
  }
  bool operator==(const WipingAllocator&) const = default;
};

/// Not a string, which would keep short text in itself, beyond the allocator's reach.
using SecretText = std::vector<char, WipingAllocator<char>>;

inline std::string_view view_of(const SecretText& text) {
  return {text.data(), text.size()};
}

inline void append(SecretText& to, std::string_view text) {
  for (const char c : text) to.push_back(c);
}

/// All of a small file, with no byte order mark. UTF-16 becomes UTF-8; other bytes are not checked.
SecretText read_secret_text(Source& file, const std::string& name);
/// Lines end in LF, CRLF or CR. There is always a first line.
std::vector<std::string_view> lines_of(std::string_view text);
/// The length of the white space character that begins `text`, or 0.
std::size_t leading_space(std::string_view text);
bool is_blank(std::string_view text);
/// A line of a key file without its comment and its white space.
SecretText significant_part(std::string_view line);
/// The NFC form. Text that is not UTF-8 throws, and `what` is the error's subject.
SecretText to_nfc(std::string_view text, const std::string& what);

}  // namespace arc::detail
