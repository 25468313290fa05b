// Linked in place of src/crypto/random.cpp, into the programs of this folder and no others.
#include <random>

#include "crypto/random.hpp"
#include "script.hpp"

namespace arc {

static std::mt19937 predictable_bytes;
static std::deque<detail::ByteVector> dictated_draws;

void fuzz::restart_randomness() {
  predictable_bytes.seed();
  dictated_draws.clear();
}

void fuzz::dictate_randomness(std::deque<ByteVector> draws) {
  dictated_draws = std::move(draws);
}

void detail::fill_random(MutableBytes out) {
  for (std::uint8_t& byte : out) byte = static_cast<std::uint8_t>(predictable_bytes());
  if (dictated_draws.empty()) return;
  fuzz::require(dictated_draws.front().size() == out.size(), "a dictated draw has the right size");
  copy_bytes(dictated_draws.front(), out.data());
  dictated_draws.pop_front();
}

}  // namespace arc
