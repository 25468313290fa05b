#pragma once

#include "base/sizes.hpp"

namespace arc::detail {

/// Memory for the pieces of a file that are on their way to or from the disk, around the page
/// cache. A piece is one huge page, so that it reaches the disk as one request.
class PieceRing {
 public:
  static constexpr std::size_t piece_size = 2 * MiB;

  explicit PieceRing(std::size_t pieces);
  PieceRing(const PieceRing&) = delete;
  PieceRing& operator=(const PieceRing&) = delete;
  ~PieceRing();

  /// The place of the file's piece with this number.
  MutableBytes operator[](std::uint64_t number) const {
    const auto place = static_cast<std::size_t>(number % (pieces_.size() / piece_size));
    return pieces_.subspan(place * piece_size, piece_size);
  }

 private:
  MutableBytes mapped_;
  MutableBytes pieces_;
};

inline std::size_t padding_to(const std::uint8_t* address, std::size_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

}  // namespace arc::detail
