#include "io/tape.hpp"

#include <cerrno>
#include <utility>

#include "arc/error.hpp"
#include "base/bytes.hpp"

namespace arc::detail {

std::size_t TapeReader::read(MutableBytes out) {
  if (zeros_ == 0 && unread_.empty()) {
    if (!passes_bad_blocks_ && out.size() >= largest_tape_block) {
      return read_block_(out.first(largest_tape_block));
    }
    read_next_block();
  }
  const std::size_t count = std::min(out.size(), zeros_ != 0 ? zeros_ : unread_.size());
  if (zeros_ != 0) {
    std::fill_n(out.data(), count, 0);
    zeros_ -= count;
  } else {
    copy_bytes(unread_.first(count), out.data());
    unread_ = unread_.subspan(count);
  }
  return count;
}

// A drive that fails a read has moved past that block. The zeros keep the rest in its place.
void TapeReader::read_next_block() {
  const MutableBytes room = block_.reserve(largest_tape_block);
  for (std::size_t bad = 0;; ++bad) {
    try {
      unread_ = room.first(read_block_(room));
    } catch (const Error& error) {
      if (!passes_bad_blocks_ || error.system_error() != EIO || bad == most_bad_blocks_in_a_row) {
        throw;
      }
      continue;
    }
    block_size_ = std::max(block_size_, unread_.size());
    // With no neighbour there is no size to go by, but the loss must still show.
    zeros_ = bad * std::max<std::size_t>(block_size_, 1);
    return;
  }
}

void TapeWriter::write(Bytes bytes) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), block_size - filled_);
    copy_bytes(bytes.first(count), block_.data() + filled_);
    bytes = bytes.subspan(count);
    filled_ += count;
    if (filled_ == block_size) finish(false);
  }
}

void TapeWriter::finish(bool pad) {
  if (filled_ == 0) return;
  const MutableBytes block = block_.bytes().first(pad ? block_size : filled_);
  std::ranges::fill(block.subspan(std::exchange(filled_, 0)), 0);
  write_block_(block);
}

}  // namespace arc::detail
