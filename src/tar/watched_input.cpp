#include "tar/watched_input.hpp"

namespace arc::tar {

std::size_t WatchedInput::read(MutableBytes out) {
  const std::size_t count = input_->read(out);
  const std::lock_guard lock(mutex_);
  watch_at(passed_.fetch_add(count), out.first(count));
  if (count == 0 && !out.empty()) indexer_.finish();
  return count;
}

RandomAccess* WatchedInput::random_access() {
  return file_ != nullptr ? this : nullptr;
}

void WatchedInput::write_index_to(Sink& sink) {
  const std::lock_guard lock(mutex_);
  indexer_.write_to(sink);
}

void WatchedInput::skip(std::uint64_t count) {
  file_->skip(count);
  passed_ += count;
}

// Threads fetch nearly in order, so most headers need no second read. No thread waits for its turn.
std::size_t WatchedInput::read_at(std::uint64_t offset, MutableBytes out) const {
  const std::size_t count = file_->read_at(offset, out);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && offset >= watched_ && offset + count <= passed_) watch_at(offset, out.first(count));
  return count;
}

void WatchedInput::watch_at(std::uint64_t offset, Bytes bytes) const {
  if (offset > watched_) indexer_.watch(offset - watched_, *file_, watched_);
  indexer_.watch(bytes);
  watched_ = offset + bytes.size();
}

}  // namespace arc::tar
