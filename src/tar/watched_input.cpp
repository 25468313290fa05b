#include "tar/watched_input.hpp"

namespace arc::tar {

std::size_t WatchedInput::read(MutableBytes out) {
  const std::size_t count = input_->read(out);
  indexer_.watch(out.first(count));
  return count;
}

RandomAccess* WatchedInput::random_access() {
  return file_ != nullptr ? this : nullptr;
}

void WatchedInput::skip(std::uint64_t count) {
  indexer_.watch(count, *file_, file_->position());
  file_->skip(count);
}

}  // namespace arc::tar
