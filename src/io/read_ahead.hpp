#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <set>

#include "io/piece_ring.hpp"

namespace arc::detail {

/// Keeps the disk busy ahead of threads that pass through a file roughly in order. It holds a few
/// pieces, in a window that only moves forward.
class ReadAhead {
 public:
  /// Runs on a thread of its own. Returns how much of the piece it has read, which may be nothing.
  using Fetch = std::function<std::size_t(std::uint64_t offset, MutableBytes piece)>;

  explicit ReadAhead(Fetch fetch) : fetch_(std::move(fetch)) {}

  /// Fills as much of the start of `out` as it can. Only a read that `leads` moves the window.
  std::size_t read(std::uint64_t offset, MutableBytes out, bool leads);

 private:
  static constexpr std::size_t piece_size = PieceRing::piece_size;
  static constexpr std::size_t pieces = 4;

  std::size_t read_in_piece(std::uint64_t offset, MutableBytes out, bool leads);
  void advance();

  Fetch fetch_;
  std::mutex mutex_;
  std::condition_variable reader_left_;
  /// The piece that each read is at. The window never leaves the lowest of them behind.
  std::multiset<std::uint64_t> readers_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
  PieceRing ring_{pieces};
  /// They are destroyed before the memory, and that waits for them.
  std::array<std::shared_future<std::size_t>, pieces> fetches_;
};

}  // namespace arc::detail
