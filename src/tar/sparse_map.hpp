#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "tar/member.hpp"

// Where a sparse file's data belongs, as each format of tar says it.
namespace arc::tar {

/// What is wrong with a header.
class BadHeader final : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A header's numeric field, in octal or in GNU's base 256. Throws if it is past `max_offset`.
std::uint64_t size_in_field(std::string_view field);
/// Throws unless it is all digits, and within `max_offset`.
std::uint64_t size_in_digits(std::string_view digits);

/// All of these throw `BadHeader`.
class SparseMap {
 public:
  /// Gives the header's next block, which holds until the next call.
  using NextBlock = std::function<std::string_view()>;

  /// Offsets and lengths in turn.
  void add_number(std::uint64_t number);
  /// GNU's pax format 0.1.
  void add_list(std::string_view numbers);
  /// GNU's pax format 1.0, whose map comes first in the data.
  void read_lines(const NextBlock& next_block);
  /// Type 'S' of GNU tar or star. Returns the file's size.
  std::uint64_t read_fields(std::string_view header, const NextBlock& next_block);

  /// Throws unless they fit a file of `size` bytes, of which `stored` are stored.
  std::vector<Range> take_extents(std::uint64_t size, std::uint64_t stored);

 private:
  std::vector<Range> extents_;
  std::optional<std::uint64_t> offset_;  ///< whose length comes next
};

}  // namespace arc::tar
