#include "read/background_read.hpp"

namespace arc::detail {

struct BackgroundRead::Queue {
  /// Returns whether the caller may be waiting for it.
  bool add(const Released& piece) {
    std::unique_lock lock(mutex);
    // The delivery is woken for a good stretch of work, and not for each piece.
    if (size >= limit) has_room.wait(lock, [&] { return size <= limit / 2 || is_abandoned; });
    if (is_abandoned) throw std::runtime_error("nobody wants these bytes");
    pieces.push_back(piece);
    size += piece.end() - piece.offset();
    return pieces.size() == 1;
  }

  void end(std::exception_ptr cause) {
    const std::lock_guard lock(mutex);
    failure = std::move(cause);
    has_ended = true;
  }

  std::mutex mutex;
  std::condition_variable has_room;
  std::deque<Released> pieces;
  std::uint64_t size = 0;
  std::uint64_t limit = MiB;  ///< grows with what is taken, so that a short visit wastes little
  bool has_ended = false;
  bool is_abandoned = false;
  std::exception_ptr failure;
};

BackgroundRead::BackgroundRead(Scheduler& scheduler, std::shared_ptr<OpenedArchive> archive,
                               Range range, Gate::Holes holes, bool with_progress)
    : scheduler_(scheduler), queue_(std::make_shared<Queue>()), position_(range.offset) {
  scheduler.start([=, &scheduler, queue = queue_, archive = std::move(archive)] {
    std::exception_ptr failure;
    try {
      Delivery delivery(*archive, range, holes, with_progress);
      delivery.gate().deliver_to([&](const Released& piece) {
        if (queue->add(piece)) scheduler.wake();
      });
      delivery.run();
    } catch (...) {
      failure = std::current_exception();
    }
    queue->end(std::move(failure));
    scheduler.wake();
  });
}

BackgroundRead::~BackgroundRead() {
  const std::lock_guard lock(queue_->mutex);
  queue_->is_abandoned = true;
  queue_->has_room.notify_all();
}

Bytes BackgroundRead::from(std::uint64_t offset) {
  while (offset >= position_) {
    if (!take_piece()) return {};
  }
  for (auto piece = taken_.rbegin(); piece != taken_.rend(); ++piece) {
    if (piece->offset() <= offset) return piece->from(offset);
  }
  return {};
}

bool BackgroundRead::take_piece() {
  Queue& queue = *queue_;
  const auto is_ready = [&] {
    const std::lock_guard lock(queue.mutex);
    return !queue.pieces.empty() || queue.has_ended;
  };
  if (!is_ready()) scheduler_.wait_until(is_ready);

  const std::lock_guard lock(queue.mutex);
  if (queue.pieces.empty()) {
    failure_ = queue.failure;
    return false;
  }
  // Enough stays at hand to read a tar header again.
  while (taken_.size() > 1 && position_ - taken_.front().end() >= 256 * KiB) taken_.pop_front();
  const Released& piece = taken_.emplace_back(std::move(queue.pieces.front()));
  queue.pieces.pop_front();
  position_ = piece.end();
  queue.size -= piece.end() - piece.offset();
  queue.limit = std::min<std::uint64_t>(queue.limit + piece.end() - piece.offset(), 8 * MiB);
  if (queue.size <= queue.limit / 2) queue.has_room.notify_all();
  return true;
}

}  // namespace arc::detail
