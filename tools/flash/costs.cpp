#include <iomanip>
#include <iostream>
#include <random>

#include "commands.hpp"

namespace flash {
namespace {

constexpr std::size_t gibibyte = (std::size_t{1} << 30) / page_size;
constexpr std::size_t busy_sectors = gibibyte / 16;
constexpr std::size_t trace_length = 100'000;
constexpr std::uint64_t short_pause = 1000;
constexpr std::uint64_t long_pause = 1'000'000;

struct Cost {
  double waited = 0;  ///< by all the writes, in microseconds
  double wear = 0;
  double scan_seconds = 0;
};

/// Half of a 2 GiB drive is written. Then come single pages, at random in 64 MiB of that, each a
/// `pause` after the last has returned, and at the end a scan of that half.
Cost run_trace(Scrubbing scrubbing, unsigned budget, std::uint64_t pause) {
  Translation drive(2 * gibibyte, scrubbing, budget);
  drive.write(0, std::vector<Contents>(gibibyte));
  const std::uint64_t used_before = drive.blocks_used();
  const Chips& chips = drive.chips();
  std::mt19937 random(1);
  Cost cost;
  for (std::size_t count = 0; count < trace_length; ++count) {
    const std::uint64_t due = chips.clock() + pause;
    // A scrub that has begun cannot be broken off.
    while (chips.clock() < due && drive.use_idle_time()) continue;
    const std::uint64_t start = std::min(due, chips.clock());
    drive.write(random() % busy_sectors, std::array<Contents, 1>{});
    cost.waited += static_cast<double>(chips.clock() - start);
  }
  cost.wear = static_cast<double>(drive.blocks_used() - used_before);
  const std::uint64_t scan_start = chips.clock();
  drive.scan(0, gibibyte);
  cost.scan_seconds = static_cast<double>(chips.clock() - scan_start) / 1e6;
  return cost;
}

}  // namespace

void print_costs() {
  std::cout << std::fixed << std::setprecision(1)
            << "| budget | immediate: latency | wear | background: latency, 1 s between writes "
               "| 1 ms between | scan of 1 GiB |\n|---|---|---|---|---|---|\n";
  for (const unsigned budget : {0U, 16U, 64U}) {
    const Cost plain = run_trace(Scrubbing::never, budget, short_pause);
    const Cost immediate = run_trace(Scrubbing::immediate, budget, short_pause);
    std::cout << "| " << budget << " | " << immediate.waited / plain.waited << "x | "
              << immediate.wear / plain.wear << "x | ";
    for (const std::uint64_t pause : {long_pause, short_pause}) {
      std::cout << run_trace(Scrubbing::background, budget, pause).waited / plain.waited << "x | ";
    }
    std::cout << plain.scan_seconds << " s |\n";
  }
}

}  // namespace flash
