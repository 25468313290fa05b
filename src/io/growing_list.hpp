#pragma once

#include <memory>

#include "base/bytes.hpp"
#include "os/scratch_file.hpp"

namespace arc::detail {

/// Bytes that are no secret, and may be too many for memory: all but the latest 4 MiB go to a
/// temporary file. Once nothing more is added, it is safe to share among threads.
class GrowingList {
 public:
  void add(Bytes bytes);
  std::uint64_t size() const { return spilled_ + latest_.size(); }
  /// All of `out` must lie within the list.
  void read_at(std::uint64_t offset, MutableBytes out) const;

 private:
  std::unique_ptr<os::ScratchFile> file_;
  std::uint64_t spilled_ = 0;
  ByteVector latest_;
};

}  // namespace arc::detail
