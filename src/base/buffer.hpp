#pragma once

#include <memory>
#include <new>

#include "arc/io.hpp"

namespace arc::detail {

/// Page-aligned working memory. It is not cleared, so pages never used cost nothing.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { reserve(size); }

  /// Makes room for `size` bytes, and returns them. Growing loses the contents.
  MutableBytes reserve(std::size_t size) {
    if (!memory_ || size > size_) {
      memory_.reset();
      memory_.reset(static_cast<std::uint8_t*>(::operator new(size, alignment)));
      size_ = size;
    }
    return {data(), size};
  }

  std::uint8_t* data() const { return memory_.get(); }
  MutableBytes bytes() const { return {data(), memory_ ? size_ : 0}; }

 private:
  static constexpr std::align_val_t alignment{4096};
  struct Free {
    void operator()(std::uint8_t* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<std::uint8_t, Free> memory_;
  std::size_t size_ = 0;
};

}  // namespace arc::detail
