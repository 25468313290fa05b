#pragma once

#include <string>

#include "base/buffer.hpp"
#include "base/sizes.hpp"
#include "io/descriptor.hpp"

namespace arc::detail {

/// A tape takes each write as one block, and fails a read that has no room for the next block.
inline constexpr std::size_t largest_tape_block = MiB;

/// Reads a pipe, a socket, a terminal or a tape. The descriptor stays the caller's.
class UnseekableReader final : public Source {
 public:
  UnseekableReader(int descriptor, mode_t type, std::string name);

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override { cancellation_.cancel(); }

 private:
  std::size_t read_once(MutableBytes out);

  int descriptor_;
  std::string name_;
  bool reads_blocks_;
  bool tries_before_waiting_;  ///< saves a busy pipe one system call in two
  bool ended_ = false;         ///< terminals and tapes go on after an end, with what is not ours
  Cancellation cancellation_;
  Buffer block_;
  Bytes unread_;
};

}  // namespace arc::detail
