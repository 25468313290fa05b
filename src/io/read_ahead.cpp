#include "io/read_ahead.hpp"

#include "base/bytes.hpp"

namespace arc::detail {

std::size_t ReadAhead::read(std::uint64_t offset, MutableBytes out, bool leads) {
  std::size_t done = 0;
  while (done < out.size()) {
    const std::size_t wanted =
        at_most(piece_size - (offset + done) % piece_size, out.size() - done);
    const std::size_t count = read_in_piece(offset + done, out.subspan(done, wanted), leads);
    done += count;
    if (count < wanted) break;
  }
  return done;
}

std::size_t ReadAhead::read_in_piece(std::uint64_t offset, MutableBytes out, bool leads) {
  const std::uint64_t number = offset / piece_size;
  std::unique_lock lock(mutex_);
  if (number < first_ || (number >= end_ && !leads)) return 0;
  const auto leave = [&, place = readers_.insert(number)](void* /*self*/) {
    if (!lock) lock.lock();
    readers_.erase(place);
    reader_left_.notify_all();
  };
  const std::unique_ptr<void, decltype(leave)> leaving(this, leave);
  if (leads) advance();
  while (number >= end_) {
    reader_left_.wait(lock);
    advance();
  }
  const std::shared_future<std::size_t> fetch = fetches_[static_cast<std::size_t>(number % pieces)];
  lock.unlock();

  const Bytes piece = ring_[number].first(fetch.get());
  const Bytes rest = piece.subspan(at_most(offset % piece_size, piece.size()));
  const std::size_t count = std::min(rest.size(), out.size());
  copy_bytes(rest.first(count), out.data());
  return count;
}

// One piece is kept behind, for a thread that was given its part and has not asked for it yet.
void ReadAhead::advance() {
  const std::uint64_t lowest = *readers_.begin();
  if (lowest >= end_) end_ = first_ = lowest;
  if (lowest > first_ + 1) first_ = lowest - 1;
  for (; end_ < first_ + pieces; ++end_) {
    std::shared_future<std::size_t>& fetch = fetches_[static_cast<std::size_t>(end_ % pieces)];
    if (fetch.valid()) fetch.wait();
    // Where no thread can be had, the piece is read when it is waited for.
    fetch = std::async(std::launch::async | std::launch::deferred, std::cref(fetch_),
                       end_ * piece_size, ring_[end_]);
  }
}

}  // namespace arc::detail
