#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "arc/io.hpp"

namespace arc::tar {

/// Runs a read on a thread of its own, up to 8 MiB ahead of the one caller that takes its bytes.
class ReadAhead : Sink {
 public:
  /// `read` delivers the bytes from `offset` on.
  ReadAhead(std::uint64_t offset, std::function<void(Sink&)> read);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() override;

  /// Some bytes from `offset` on, which is no less than `oldest()`. They hold until the next call.
  /// If the read ended before them there are none, and if it failed its error is thrown.
  Bytes from(std::uint64_t offset);
  std::uint64_t oldest() const { return taken_end_ - current_.size() - previous_.size(); }
  /// The offset after the bytes that were taken or passed over.
  std::uint64_t position() const { return taken_end_; }

 private:
  using Piece = std::vector<std::uint8_t>;

  void write(Bytes bytes) override;
  bool take_piece();

  Piece previous_;
  Piece current_;
  std::uint64_t taken_end_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Piece> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Piece> spare_;
  bool ended_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace arc::tar
