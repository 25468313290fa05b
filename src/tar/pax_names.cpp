#include "tar/pax_names.hpp"

#include <algorithm>
#include <charconv>

#include "tar/member.hpp"

namespace arc::tar {
namespace {

/// 0 if there is none.
std::size_t leading_number(std::string_view text, int base) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

/// Each record is "LENGTH KEY=VALUE\n", and its length counts all of that.
std::string_view pax_value(std::string_view records, std::string_view key) {
  std::string_view value;
  for (;;) {
    const std::size_t length = leading_number(records, 10);
    if (length == 0 || length > records.size()) return value.substr(0, value.find('\0'));
    std::string_view record = records.substr(0, length - 1);
    records.remove_prefix(length);
    record.remove_prefix(record.find(' ') + 1);
    if (record.starts_with(key) && record.substr(key.size()).starts_with('=')) {
      value = record.substr(key.size() + 1);
    }
  }
}

}  // namespace

PaxNames pax_names_in(std::string_view blocks) {
  constexpr std::size_t size_field = 124;
  constexpr std::size_t type_field = 156;
  constexpr std::string_view types_before_member = "xXgAKLV";
  PaxNames names;
  while (blocks.size() >= block_size) {
    names.type_flag = blocks[type_field];
    if (types_before_member.find(names.type_flag) == std::string_view::npos) break;
    const std::size_t size = leading_number(blocks.substr(size_field, 12), 8);
    blocks.remove_prefix(block_size);
    const std::string_view body = blocks.substr(0, size);
    blocks.remove_prefix(std::min<std::size_t>(
        (body.size() + block_size - 1) / block_size * block_size, blocks.size()));
    if (names.type_flag != 'x' && names.type_flag != 'X') continue;
    // A sparse file's path is made up, for programs that do not know its format.
    names.name = pax_value(body, "GNU.sparse.name");
    if (names.name.empty()) names.name = pax_value(body, "path");
    names.link = pax_value(body, "linkpath");
  }
  return names;
}

}  // namespace arc::tar
