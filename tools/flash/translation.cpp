#include "translation.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace flash {
namespace {

/// Copying a block out may close the open one early, and fill another.
constexpr std::size_t least_erased = 3;

}  // namespace

Translation::Translation(std::size_t sectors, Scrubbing scrubbing, unsigned budget)
    : scrubbing_(scrubbing),
      budget_(budget),
      map_(sectors, none),
      blocks_(std::max(sectors * 115 / 100 / data_pages, sectors / data_pages + 2 * least_erased)),
      states_(blocks_.size() * block_pages),
      chips_(blocks_.size()) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) erased_.push_back(block);
}

Contents Translation::read(std::size_t sector) {
  return map_[sector] == none ? nullptr : chips_.read(map_[sector]);
}

void Translation::write(std::size_t first, std::span<const Contents> contents) {
  std::vector<std::size_t> stale;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    collect_garbage();
    if (map_[first + i] != none) stale.push_back(map_[first + i]);
    append(static_cast<std::uint32_t>(first + i), contents[i]);
  }
  settle(std::move(stale));
}

void Translation::discard(std::size_t first, std::size_t count) {
  std::vector<std::size_t> stale;
  for (std::size_t sector = first; sector < first + count; ++sector) {
    if (map_[sector] != none) stale.push_back(map_[sector]);
    retire(static_cast<std::uint32_t>(sector));
  }
  settle(std::move(stale));
}

bool Translation::use_idle_time() {
  if (awaiting_scrub_.empty()) return false;
  const std::array page{awaiting_scrub_.front()};
  awaiting_scrub_.pop_front();
  scrub(page);
  return true;
}

void Translation::scan(std::size_t first, std::size_t count) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].opened == 0) continue;
    const ReverseMap owners = reverse_map(block);
    std::vector<std::size_t> pages;
    for (std::size_t i = 0; i < data_pages; ++i) {
      if (owners[i] >= first && owners[i] - first < count) pages.push_back(block * block_pages + i);
    }
    if (!pages.empty()) scrub(pages);
  }
}

void Translation::append(std::uint32_t sector, Contents contents) {
  retire(sector);
  if (open_ == none) {
    open_ = erased_.at(0);
    erased_.pop_front();
    blocks_[open_].opened = ++blocks_used_;
    open_map_.fill(none);
    filled_ = 0;
  }
  const std::size_t page = open_ * block_pages + filled_;
  chips_.program(page, std::move(contents));
  states_[page] = State::live;
  ++blocks_[open_].live;
  map_[sector] = static_cast<std::uint32_t>(page);
  open_map_[filled_++] = sector;
  if (filled_ == data_pages) close_block();
}

void Translation::close_block() {
  auto page = std::make_shared<Page>();
  std::memcpy(page->data(), open_map_.data(), sizeof open_map_);
  chips_.program(open_ * block_pages + data_pages, std::move(page));
  open_ = none;
}

void Translation::retire(std::uint32_t sector) {
  if (map_[sector] == none) return;
  states_[map_[sector]] = State::stale;
  --blocks_[map_[sector] / block_pages].live;
  map_[sector] = none;
}

void Translation::settle(std::vector<std::size_t> stale) {
  if (scrubbing_ == Scrubbing::background) {
    awaiting_scrub_.insert(awaiting_scrub_.end(), stale.begin(), stale.end());
  }
  if (scrubbing_ != Scrubbing::immediate) return;
  std::ranges::sort(stale);
  for (auto from = stale.begin(); from != stale.end();) {
    const auto to = std::lower_bound(from, stale.end(), (*from / block_pages + 1) * block_pages);
    scrub({from, to});
    from = to;
  }
}

Translation::ReverseMap Translation::reverse_map(std::size_t block) {
  if (block == open_) return open_map_;
  ReverseMap owners{};
  std::memcpy(owners.data(), chips_.read(block * block_pages + data_pages)->data(), sizeof owners);
  return owners;
}

/// Takes the block with the fewest live pages, and among those the oldest.
void Translation::collect_garbage() {
  while (erased_.size() < least_erased) {
    const auto cost = [&](const Block& block) {
      const bool closed = block.opened != 0 && (open_ == none || &block != &blocks_[open_]);
      return std::tuple(!closed, block.live, block.opened);
    };
    const auto cheapest = std::ranges::min_element(blocks_, {}, cost);
    copy_out_and_erase(static_cast<std::size_t>(cheapest - blocks_.begin()));
  }
}

void Translation::copy_out_and_erase(std::size_t block) {
  if (block == open_) close_block();
  const ReverseMap owners = reverse_map(block);
  for (std::size_t i = 0; i < data_pages; ++i) {
    const std::size_t page = block * block_pages + i;
    if (states_[page] == State::live) append(owners[i], chips_.read(page));
    states_[page] = State::blank;
  }
  chips_.erase(block);
  blocks_[block] = {};
  erased_.push_back(block);
}

void Translation::scrub(std::span<const std::size_t> pages) {
  collect_garbage();
  const std::size_t block = pages.front() / block_pages;
  const auto is_stale = [&](std::size_t page) { return states_[page] == State::stale; };
  const auto wanted = static_cast<std::size_t>(std::ranges::count_if(pages, is_stale));
  if (wanted == 0) return;
  // The pair of a block's last page of data is its reverse map, which cannot move.
  const std::size_t last = block * block_pages + data_pages - 1;
  if (blocks_[block].scrubs + wanted > budget_ || (pages.back() == last && is_stale(last))) {
    copy_out_and_erase(block);
    return;
  }
  // A pair that is not written yet is lost to the log.
  if (block == open_ && Chips::pair_of(pages.back()) % block_pages == filled_) ++filled_;
  const ReverseMap owners = reverse_map(block);
  for (const std::size_t page : pages) {
    if (!is_stale(page)) continue;
    const std::size_t pair = Chips::pair_of(page);
    if (states_[pair] == State::live) append(owners[pair % block_pages], chips_.read(pair));
    chips_.scrub(page);
    states_[page] = states_[pair] = State::blank;
    ++blocks_[block].scrubs;
  }
}

}  // namespace flash
