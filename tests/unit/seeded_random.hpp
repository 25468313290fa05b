#pragma once

#include <sodium.h>

#include <algorithm>
#include <mutex>
#include <random>

// In a program that includes this, keys and nonces are the same on every run, so that a failure
// that depends on an archive's bytes can be repeated.
namespace arc::test {

inline std::uint32_t next_seeded_word() {
  static std::mutex mutex;
  static std::mt19937 engine;
  const std::lock_guard lock(mutex);
  return static_cast<std::uint32_t>(engine());
}

inline randombytes_implementation seeded_random{
    .implementation_name = [] { return "seeded"; },
    .random = next_seeded_word,
    .buf =
        [](void* bytes, std::size_t size) {
          std::generate_n(static_cast<std::uint8_t*>(bytes), size, next_seeded_word);
        }};

inline const int seeded_random_status = randombytes_set_implementation(&seeded_random);

}  // namespace arc::test
