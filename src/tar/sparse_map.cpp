#include "tar/sparse_map.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace arc::tar {
namespace {

void require_of_map(bool holds) {
  if (!holds) throw BadHeader("the sparse map does not fit the data");
}

}  // namespace

std::uint64_t size_in_field(std::string_view field) {
  const bool is_binary = (field.front() & 0x80) != 0;
  const unsigned bits = is_binary ? 8 : 3;
  std::uint64_t size = is_binary ? field.front() & 0x7f : 0;
  field.remove_prefix(is_binary ? 1 : std::min(field.find_first_not_of(" \t"), field.size()));
  for (const char c : field) {
    if (!is_binary && (c < '0' || c > '7')) break;
    if (size >= max_offset >> bits) throw BadHeader("the size is absurd");
    size = size << bits | static_cast<std::uint8_t>(is_binary ? c : c - '0');
  }
  return size;
}

std::uint64_t size_in_digits(std::string_view digits) {
  std::uint64_t size = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (failure != std::errc() || end != digits.data() + digits.size() || size > max_offset) {
    throw BadHeader("the size is absurd");
  }
  return size;
}

void SparseMap::add_number(std::uint64_t number) {
  if (!offset_) {
    offset_ = number;
    return;
  }
  const Range extent{*offset_, number};
  offset_.reset();
  if (extent.length == 0) return;
  const std::uint64_t end = extents_.empty() ? 0 : extents_.back().offset + extents_.back().length;
  require_of_map(extent.offset >= end);
  if (!extents_.empty() && extent.offset == end) {
    extents_.back().length += extent.length;
  } else {
    extents_.push_back(extent);
  }
}

void SparseMap::add_list(std::string_view numbers) {
  while (!numbers.empty()) add_number(size_in_digits(take_until(numbers, ',')));
}

void SparseMap::read_lines(const NextBlock& next_block) {
  std::string_view unread;
  const auto take_line = [&] {
    std::string digits;
    for (;; unread.remove_prefix(1)) {
      if (unread.empty()) unread = next_block();
      if (unread.front() == '\n') break;
      require_of_map(digits.size() < 20);
      digits += unread.front();
    }
    unread.remove_prefix(1);
    return size_in_digits(digits);
  };
  for (std::uint64_t left = 2 * take_line(); left > 0; --left) add_number(take_line());
}

std::uint64_t SparseMap::read_fields(std::string_view header, const NextBlock& next_block) {
  constexpr std::size_t width = 12;
  const auto add_pairs = [&](std::string_view fields) {
    for (; !fields.empty() && fields.front() != 0; fields.remove_prefix(2 * width)) {
      add_number(size_in_field(fields.substr(0, width)));
      add_number(size_in_field(fields.substr(width, width)));
    }
  };
  const bool is_gnu = header.substr(257, 6) == "ustar ";
  const std::uint64_t size = size_in_field(header.substr(is_gnu ? 483 : 452, width));
  // Later versions of star keep all of the map in further blocks.
  bool goes_on = true;
  if (is_gnu || (header[345] == 0 && header[366] != 0)) {
    add_pairs(header.substr(is_gnu ? 386 : 356, 8 * width));
    goes_on = header[is_gnu ? 482 : 355] != 0;
  }
  while (goes_on) {
    const std::string_view block = next_block();
    add_pairs(block.substr(0, 42 * width));
    goes_on = block[42 * width] != 0;
  }
  return size;
}

std::vector<Range> SparseMap::take_extents(std::uint64_t size, std::uint64_t stored) {
  require_of_map(!offset_ &&
                 (extents_.empty() || extents_.back().offset + extents_.back().length <= size));
  std::uint64_t sum = 0;
  for (const Range& extent : extents_) sum += extent.length;
  require_of_map(sum <= stored && padded(sum) == padded(stored));
  return std::exchange(extents_, {});
}

}  // namespace arc::tar
