#pragma once

#include "arc/io.hpp"

namespace arc::detail {

/// Memory for a long-lived secret: zeroed at first, locked, left out of core dumps, wiped at last.
class GuardedBytes {
 public:
  explicit GuardedBytes(std::size_t size);
  explicit GuardedBytes(Bytes contents);
  GuardedBytes(GuardedBytes&& other) noexcept;
  GuardedBytes& operator=(GuardedBytes&& other) noexcept;
  ~GuardedBytes();

  MutableBytes bytes() { return {data_, size_}; }
  Bytes bytes() const { return {data_, size_}; }

 private:
  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Overwrites the secrets that the calls just made may have left in vector registers, or spilled
/// from them. Whatever hands a kernel a secret calls this before it returns.
void wipe_stack_below();

/// Takes the same time wherever two strings of one length differ.
bool equal_in_constant_time(Bytes first, Bytes second);

}  // namespace arc::detail
