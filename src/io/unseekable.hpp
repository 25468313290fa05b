#pragma once

#include <string>

#include "os/posix/descriptor.hpp"
#include "io/tape.hpp"

namespace arc::detail {

/// Reads a pipe, a socket, a terminal or a tape. The descriptor stays the caller's.
class UnseekableReader final : public Source {
 public:
  UnseekableReader(int descriptor, mode_t type, std::string name);

  std::size_t read(MutableBytes out) override;
  void pass_bad_blocks() {
    if (blocks_) blocks_->pass_bad_blocks();
  }
  void cancel() noexcept override { cancellation_.cancel(); }

 private:
  std::size_t read_once(MutableBytes out);

  int descriptor_;
  std::string name_;
  bool tries_before_waiting_;  ///< saves a busy pipe one system call in two
  bool ended_ = false;         ///< terminals and tapes go on after an end, with what is not ours
  Cancellation cancellation_;
  std::optional<TapeReader> blocks_;  ///< for a device
};

}  // namespace arc::detail
