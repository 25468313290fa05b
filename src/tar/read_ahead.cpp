#include "tar/read_ahead.hpp"

#include <algorithm>
#include <stdexcept>

namespace arc::tar {
namespace {

constexpr std::size_t max_piece_size = std::size_t{512} << 10;
constexpr std::size_t max_bytes_ahead = std::size_t{8} << 20;

}  // namespace

ReadAhead::ReadAhead(std::uint64_t offset, std::function<void(Sink&)> read) : taken_end_(offset) {
  thread_ = std::thread([this, run = std::move(read)] {
    std::exception_ptr failure;
    try {
      run(*this);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    ended_ = true;
    changed_.notify_all();
  });
}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Bytes ReadAhead::from(std::uint64_t offset) {
  if (offset < oldest()) throw std::logic_error("a stream cannot go back");
  while (offset >= taken_end_) {
    if (!take_piece()) return {};
  }
  const auto from_end = static_cast<std::size_t>(taken_end_ - offset);
  return from_end <= current_.size() ? Bytes(current_).last(from_end)
                                     : Bytes(previous_).last(from_end - current_.size());
}

bool ReadAhead::take_piece() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !waiting_.empty() || ended_; });
  if (waiting_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return false;
  }
  spare_.push_back(std::move(previous_));
  previous_ = std::move(current_);
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  waiting_bytes_ -= current_.size();
  taken_end_ += current_.size();
  // The read is woken for a good stretch of work, and not for each piece.
  if (waiting_bytes_ <= max_bytes_ahead / 2) changed_.notify_all();
  return true;
}

void ReadAhead::write(Bytes bytes) {
  while (!bytes.empty()) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_bytes_ < max_bytes_ahead || abandoned_; });
    if (abandoned_) throw std::runtime_error("nobody wants these bytes");
    Piece piece;
    if (!spare_.empty()) {
      piece = std::move(spare_.back());
      spare_.pop_back();
    }
    lock.unlock();
    const Bytes part = bytes.first(std::min(bytes.size(), max_piece_size));
    piece.assign(part.begin(), part.end());
    bytes = bytes.subspan(part.size());
    lock.lock();
    waiting_.push_back(std::move(piece));
    waiting_bytes_ += part.size();
    lock.unlock();
    changed_.notify_all();
  }
}

}  // namespace arc::tar
