#include "crypto/guarded.hpp"

#include <sodium.h>

#include <utility>

#include "base/errors.hpp"
#include "base/secret.hpp"
#include "crypto/libraries.hpp"
#include "kernels/processor.hpp"

namespace arc::detail {

GuardedBytes::GuardedBytes(std::size_t size) : size_(size) {
  start_sodium();
  data_ = static_cast<std::uint8_t*>(sodium_malloc(size));
  if (data_ == nullptr) throw system_failure("allocate memory for a secret", ENOMEM);
  wipe(data_, size);
}

GuardedBytes::GuardedBytes(Bytes contents) : GuardedBytes(contents.size()) {
  copy_bytes(contents, data_);
}

GuardedBytes::GuardedBytes(GuardedBytes&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

GuardedBytes& GuardedBytes::operator=(GuardedBytes&& other) noexcept {
  GuardedBytes taken(std::move(other));
  std::swap(data_, taken.data_);
  std::swap(size_, taken.size_);
  return *this;
}

GuardedBytes::~GuardedBytes() {
  sodium_free(data_);
}

[[gnu::noinline]] void wipe_stack_below() {
  clear_vector_registers();
  ByteArray<8192> stack;
  wipe(stack.data(), stack.size());
}

bool equal_in_constant_time(Bytes first, Bytes second) {
  if (first.size() != second.size()) return false;
  return first.empty() || sodium_memcmp(first.data(), second.data(), first.size()) == 0;
}

}  // namespace arc::detail
