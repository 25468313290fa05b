#include "io/piece_ring.hpp"

#include <sys/mman.h>

#include <new>

#include "io/platform.hpp"

namespace arc::detail {

// Not from the heap, which would keep the rings of a set's finished files.
PieceRing::PieceRing(std::size_t pieces) {
  const std::size_t size = (pieces + 1) * piece_size;
  void* const start =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapped_ = {static_cast<std::uint8_t*>(start), size};
  pieces_ = mapped_.subspan(padding_to(mapped_.data(), piece_size), pieces * piece_size);
  platform::prefer_huge_pages(pieces_);
}

PieceRing::~PieceRing() {
  ::munmap(mapped_.data(), mapped_.size());
}

}  // namespace arc::detail
