// Linked in place of src/crypto/random.cpp, into the programs of this folder and no others.
#include <random>

#include "crypto/random.hpp"
#include "script.hpp"

namespace arc {

static std::mt19937 predictable_bytes;

void fuzz::restart_randomness() {
  predictable_bytes.seed();
}

void detail::fill_random(MutableBytes out) {
  for (std::uint8_t& byte : out) byte = static_cast<std::uint8_t>(predictable_bytes());
}

}  // namespace arc
