#pragma once

#include "base/bytes.hpp"

namespace arc::detail {

class VectorSink final : public Sink {
 public:
  explicit VectorSink(ByteVector& bytes) : bytes_(bytes) {}
  void write(Bytes bytes) override { append(bytes_, bytes); }

 private:
  ByteVector& bytes_;
};

class SpanSource final : public Source {
 public:
  explicit SpanSource(Bytes bytes = {}) : rest_(bytes) {}
  bool empty() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }

  std::size_t read(MutableBytes out) override {
    const std::size_t count = std::min(out.size(), rest_.size());
    copy_bytes(rest_.first(count), out.data());
    rest_ = rest_.subspan(count);
    return count;
  }

 private:
  Bytes rest_;
};

}  // namespace arc::detail
