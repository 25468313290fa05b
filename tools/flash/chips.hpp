#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace flash {

inline constexpr std::size_t page_size = 4096;
inline constexpr std::size_t block_pages = 128;

using Page = std::array<char, page_size>;
/// Null stands for zeros, so that a large drive can be timed without its contents.
using Contents = std::shared_ptr<const Page>;

/// One MLC flash chip, with a clock. Its times, in microseconds, are typical and no product's.
class Chips {
 public:
  static constexpr std::uint64_t read_time = 50;
  static constexpr std::uint64_t program_time = 900;
  static constexpr std::uint64_t erase_time = 3000;

  explicit Chips(std::size_t blocks) : pages_(blocks * block_pages) {}

  /// The page that has the other bit of each cell.
  static std::size_t pair_of(std::size_t page) { return page ^ 1U; }

  Contents read(std::size_t page) {
    clock_ += read_time;
    return pages_[page];
  }

  void program(std::size_t page, Contents contents) {
    clock_ += program_time;
    pages_[page] = std::move(contents);
  }

  /// Programs a page to zeros where it lies, which destroys its pair.
  void scrub(std::size_t page) {
    program(page, nullptr);
    pages_[pair_of(page)] = nullptr;
  }

  void erase(std::size_t block) {
    clock_ += erase_time;
    for (std::size_t page = 0; page < block_pages; ++page) pages_[block * block_pages + page] = {};
  }

  /// What somebody who unsolders the chip would find.
  const std::vector<Contents>& raw() const { return pages_; }
  std::uint64_t clock() const { return clock_; }

 private:
  std::vector<Contents> pages_;
  std::uint64_t clock_ = 0;
};

}  // namespace flash
