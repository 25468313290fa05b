#pragma once

#include <stdexcept>

#include "base/bytes.hpp"

namespace arc::detail {

class VectorSink final : public Sink {
 public:
  explicit VectorSink(ByteVector& bytes) : bytes_(bytes) {}
  void write(Bytes bytes) override { append(bytes_, bytes); }

 private:
  ByteVector& bytes_;
};

/// Fills a caller's memory. `count` is right even if the reading fails.
class SpanSink final : public Sink {
 public:
  SpanSink(MutableBytes out, std::size_t& count) : out_(out), count_(count) {}

  void write(Bytes bytes) override {
    if (bytes.size() > out_.size() - count_) throw std::logic_error("read past the range");
    copy_bytes(bytes, out_.data() + count_);
    count_ += bytes.size();
  }

 private:
  MutableBytes out_;
  std::size_t& count_;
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
