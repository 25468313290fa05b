#pragma once

#include "os/file.hpp"

namespace arc::os {

/// A temporary file that has no name, and so goes with the process. It only grows.
class ScratchFile final : public Sink, public RandomSource {
 public:
  /// Makes it in $TMPDIR, or in /tmp.
  ScratchFile();

  void write(Bytes bytes) override;
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  std::uint64_t size() const override { return size_; }

 private:
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace arc::os
