#pragma once

#include "arc/io.hpp"

namespace arc::detail {

class CountingSink final : public Sink {
 public:
  explicit CountingSink(Sink& next) : next_(next) {}
  std::uint64_t count() const { return count_; }

  void write(Bytes bytes) override {
    next_.write(bytes);
    count_ += bytes.size();
  }

 private:
  Sink& next_;
  std::uint64_t count_ = 0;
};

}  // namespace arc::detail
