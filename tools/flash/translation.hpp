#pragma once

#include <deque>
#include <limits>
#include <span>

#include "chips.hpp"

namespace flash {

/// When the drive scrubs a page that has gone stale. A scan works in any of them.
enum class Scrubbing { never, immediate, background };

/// The translation layer of Wei et al., "Reliably Erasing Data From Flash-Based Solid State
/// Drives". It maps single pages, writes as a log, has 15% spare, collects garbage when erased
/// blocks run short, and keeps each block's reverse map in its last page. A sector is as large as a
/// page.
class Translation {
 public:
  /// `budget` is the number of scrubs that a block takes between two erases.
  Translation(std::size_t sectors, Scrubbing scrubbing, unsigned budget);

  std::size_t sectors() const { return map_.size(); }
  Contents read(std::size_t sector);
  void write(std::size_t first, std::span<const Contents> contents);
  void discard(std::size_t first, std::size_t count);
  /// Does one piece of background scrubbing. False if there is none.
  bool use_idle_time();
  /// Scrubs every stale copy of these sectors, which it finds through the reverse maps.
  void scan(std::size_t first, std::size_t count);

  const Chips& chips() const { return chips_; }
  /// Each costs an erase, sooner or later.
  std::uint64_t blocks_used() const { return blocks_used_; }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t data_pages = block_pages - 1;
  using ReverseMap = std::array<std::uint32_t, data_pages>;

  enum class State : std::uint8_t { blank, live, stale };
  struct Block {
    std::size_t live = 0;
    std::size_t scrubs = 0;
    std::uint64_t opened = 0;  ///< its place in the log, or 0 while it is erased
  };

  void append(std::uint32_t sector, Contents contents);
  void close_block();
  void retire(std::uint32_t sector);
  void settle(std::vector<std::size_t> stale);
  ReverseMap reverse_map(std::size_t block);
  void collect_garbage();
  void copy_out_and_erase(std::size_t block);
  /// The pages lie in one block.
  void scrub(std::span<const std::size_t> pages);

  Scrubbing scrubbing_;
  unsigned budget_;
  std::vector<std::uint32_t> map_;
  std::vector<Block> blocks_;
  std::vector<State> states_;
  Chips chips_;
  std::deque<std::size_t> erased_;
  std::deque<std::size_t> awaiting_scrub_;
  std::size_t open_ = none;
  std::size_t filled_ = 0;  ///< pages of the open block
  ReverseMap open_map_{};
  std::uint64_t blocks_used_ = 0;
};

}  // namespace flash
