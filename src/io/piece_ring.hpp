#pragma once

#include "base/sizes.hpp"
#include "os/memory.hpp"

namespace arc::detail {

inline std::size_t padding_to(const void* address, std::size_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

/// Memory for the pieces of a file that are on their way to or from the disk, around the page
/// cache. A piece is one huge page, so that it reaches the disk as one request.
class PieceRing {
 public:
  static constexpr std::size_t piece_size = 2 * MiB;

  // Not from the heap, which would keep the rings of a set's finished files.
  explicit PieceRing(std::size_t pieces)
      : memory_(os::allocate_huge_pages((pieces + 1) * piece_size)),
        pieces_(static_cast<std::uint8_t*>(memory_.get()) + padding_to(memory_.get(), piece_size),
                pieces * piece_size) {}

  /// The place of the file's piece with this number.
  MutableBytes operator[](std::uint64_t number) const {
    const auto place = static_cast<std::size_t>(number % (pieces_.size() / piece_size));
    return pieces_.subspan(place * piece_size, piece_size);
  }

 private:
  std::shared_ptr<void> memory_;
  MutableBytes pieces_;
};

}  // namespace arc::detail
