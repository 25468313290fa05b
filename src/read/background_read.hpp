#pragma once

#include <deque>

#include "pipeline/scheduler.hpp"
#include "read/opened_archive.hpp"

namespace arc::detail {

/// A delivery that runs up to 8 MiB ahead of the one caller who takes its bytes. It copies none.
class BackgroundRead {
 public:
  BackgroundRead(Scheduler& scheduler, std::shared_ptr<OpenedArchive> archive, Range range,
                 Gate::Holes holes, bool with_progress = false);
  BackgroundRead(const BackgroundRead&) = delete;
  BackgroundRead& operator=(const BackgroundRead&) = delete;
  /// Does not wait: the delivery stops at its next piece.
  ~BackgroundRead();

  /// Some bytes from `offset` on, which hold until the next call. There are none in a hole, before
  /// `oldest()`, or after the delivery's end.
  Bytes from(std::uint64_t offset);
  std::uint64_t oldest() const { return taken_.empty() ? position_ : taken_.front().offset(); }
  /// The offset after the bytes that were taken or passed over.
  std::uint64_t position() const { return position_; }
  /// Why the delivery failed, once `from` has come to its end.
  const std::exception_ptr& failure() const { return failure_; }

 private:
  struct Queue;

  bool take_piece();

  Scheduler& scheduler_;
  std::shared_ptr<Queue> queue_;
  std::deque<Released> taken_;  ///< the last few
  std::uint64_t position_;
  std::exception_ptr failure_;
};

}  // namespace arc::detail
