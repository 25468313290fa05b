#pragma once

#include "base/bytes.hpp"

namespace arc::detail {

/// Zeroes memory in a way that the optimiser cannot remove.
void wipe(void* memory, std::size_t size) noexcept;

/// A short-lived secret of fixed size, which wipes itself.
template <std::size_t Size>
struct Secret : ByteArray<Size> {
  Secret() : ByteArray<Size>{} {}
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { wipe(this->data(), Size); }
};

}  // namespace arc::detail
