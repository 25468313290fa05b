#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "arc/error.hpp"
#include "arc/io.hpp"

namespace arc::test {

using Data = std::vector<std::uint8_t>;

inline Data random_data(std::size_t size, std::uint64_t seed) {
  Data data(size);
  std::uint64_t state = seed * 0x9E3779B97F4A7C15U + 1;
  for (std::uint8_t* at = data.data(); size-- > 0; ++at) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    *at = static_cast<std::uint8_t>(state >> 56);
  }
  return data;
}

/// The exit status that `action` would give the command.
template <class Action>
int status_of(Action&& action) {
  try {
    action();
    return 0;
  } catch (const Error& error) {
    return static_cast<int>(error.code());
  }
}

/// Everything that the error thrown by `action` says.
template <class Action>
std::string message_of(Action&& action) {
  try {
    action();
    return "";
  } catch (const Error& error) {
    return error.what() + ("\n" + error.hint());
  }
}

struct MemorySink : Sink {
  void write(Bytes bytes) override { data.insert(data.end(), bytes.begin(), bytes.end()); }
  Data data;
};

/// Acts as a pipe: it cannot seek, and gives at most `piece` bytes at a time.
struct MemorySource : Source {
  explicit MemorySource(Bytes bytes, std::size_t piece = 65536) : rest(bytes), piece(piece) {}
  std::size_t read(MutableBytes out) override {
    const std::size_t count = std::min({out.size(), rest.size(), piece});
    std::copy_n(rest.data(), count, out.data());
    rest = rest.subspan(count);
    return count;
  }
  Bytes rest;
  std::size_t piece;
};

struct MemoryFile : RandomSource {
  explicit MemoryFile(Bytes bytes) : bytes(bytes) {}
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    if (offset >= bytes.size()) return 0;
    const auto count = std::min(out.size(), static_cast<std::size_t>(bytes.size() - offset));
    std::copy_n(bytes.data() + offset, count, out.data());
    bytes_read += count;
    return count;
  }
  std::uint64_t size() const override { return bytes.size(); }
  Bytes bytes;
  mutable std::atomic<std::size_t> bytes_read = 0;
};

}  // namespace arc::test
