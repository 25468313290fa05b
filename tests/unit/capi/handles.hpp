#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "arc/arc.h"
#include "catch.hpp"

// These tests link only the shared library, so they see no more than a C program does.
namespace arc::test {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

inline Owned<arc_options> options_with(arc_key_kind kind, const std::string& path) {
  arc_options* options = nullptr;
  arc_key* key = nullptr;
  REQUIRE(arc_options_new(&options, nullptr) == ARC_OK);
  REQUIRE(arc_key_load(&key, kind, path.c_str(), nullptr) == ARC_OK);
  REQUIRE(arc_options_add_key(options, key, nullptr) == ARC_OK);
  REQUIRE(arc_options_set_number(options, ARC_OPTION_THREADS, 2, nullptr) == ARC_OK);
  arc_key_free(key);
  return {options, arc_options_free};
}

/// Storage whose callbacks give short counts, and note if another thread runs them.
struct Memory {
  std::string bytes;
  std::size_t position = 0;
  std::size_t fails_from = std::string::npos;
  int failure = 0;
  std::thread::id owner = std::this_thread::get_id();
  std::atomic<bool> was_called_elsewhere = false;

  arc_storage to_write() { return with(write, nullptr, nullptr); }
  arc_storage to_read() { return with(nullptr, read, nullptr); }
  arc_storage to_seek() { return with(nullptr, nullptr, read_at); }

 private:
  arc_storage with(decltype(arc_storage::write) writing, decltype(arc_storage::read) reading,
                   decltype(arc_storage::read_at) seeking) {
    position = 0;
    return {nullptr, nullptr, this, writing, reading, seeking, bytes.size()};
  }

  static Memory& self(void* user) {
    auto& memory = *static_cast<Memory*>(user);
    if (memory.owner != std::this_thread::get_id()) memory.was_called_elsewhere = true;
    return memory;
  }

  static int write(void* user, const void* data, std::size_t size) {
    Memory& memory = self(user);
    if (memory.bytes.size() + size > memory.fails_from) return memory.failure;
    memory.bytes.append(static_cast<const char*>(data), size);
    return 0;
  }

  static int read(void* user, void* buffer, std::size_t size, std::size_t* count) {
    const int failure = read_at(user, self(user).position, buffer, size, count);
    self(user).position += *count;
    return failure;
  }

  static int read_at(void* user, std::uint64_t offset, void* buffer, std::size_t size,
                     std::size_t* count) {
    const Memory& memory = self(user);
    if (offset >= memory.fails_from) return memory.failure;
    *count = memory.bytes.copy(static_cast<char*>(buffer), std::min<std::size_t>(size, 100'000),
                               static_cast<std::size_t>(offset));
    return 0;
  }
};

struct Reading {
  arc_status status = ARC_OK;
  std::string bytes;
};

/// Reads in order until the end or a failure.
inline Reading read_rest(arc_reader* reader, std::size_t piece_size) {
  Reading result;
  std::string piece(piece_size, '\0');
  for (std::size_t count = piece_size; count == piece_size && result.status == ARC_OK;) {
    result.status = arc_reader_read(reader, piece.data(), piece.size(), &count, nullptr);
    result.bytes.append(piece, 0, count);
  }
  return result;
}

inline Reading read_whole(const arc_storage& storage, const arc_options* options,
                          std::size_t piece_size = 1000) {
  arc_reader* reader = nullptr;
  const arc_status status = arc_reader_open(&reader, &storage, options, nullptr);
  const Owned<arc_reader> owned(reader, arc_reader_free);
  return status == ARC_OK ? read_rest(reader, piece_size) : Reading{status, {}};
}

}  // namespace arc::test
