#include "volume/window.hpp"

#include <cerrno>
#include <cstring>

#include "arc/error.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "io/file.hpp"

namespace arc::detail {
namespace {

std::optional<std::size_t> read_unless_bad(const RandomSource& file, std::uint64_t offset,
                                           MutableBytes out) {
  try {
    return file.read_at(offset, out);
  } catch (const Error& error) {
    if (!is_bad_sector(error)) throw;
    return std::nullopt;
  }
}

}  // namespace

bool is_bad_sector(const Error& error) {
  // Filesystems with checksums of their own report a mismatch as EBADMSG.
  return error.system_error() == EIO || error.system_error() == EBADMSG;
}

std::size_t read_around_faults(const RandomSource& file, std::uint64_t offset, MutableBytes out,
                               std::vector<Range>& bad) {
  if (const auto count = read_unless_bad(file, offset, out)) return *count;
  const std::size_t size = at_most(file.size() - std::min(offset, file.size()), out.size());
  for (std::size_t done = 0; done < size;) {
    const std::uint64_t at = offset + done;
    const MutableBytes piece =
        out.subspan(done, at_most(sector_size - at % sector_size, size - done));
    if (const auto count = read_unless_bad(file, at, piece)) {
      if (*count < piece.size()) return done + *count;
    } else {
      std::fill(piece.begin(), piece.end(), 0);
      if (bad.empty() || end_of(bad.back()) != at) bad.push_back({at, 0});
      bad.back().length += piece.size();
    }
    done += piece.size();
  }
  return size;
}

bool overlaps_any(const std::vector<Range>& ranges, Range range) {
  return std::any_of(ranges.begin(), ranges.end(), [&](Range other) {
    return other.offset < end_of(range) && range.offset < end_of(other);
  });
}

Window::Window(std::shared_ptr<const RandomSource> file, Range region)
    : file_(std::move(file)),
      offset_(region.offset),
      end_(std::max(offset_, std::min(end_of(region), file_->size()))) {
  if (end_ > offset_) own_stream_ = file_->stream(range_between(offset_, end_));
  stream_ = own_stream_.get();
}

std::size_t Window::fetch(std::uint64_t offset, MutableBytes out) {
  if (offset >= end_ || out.empty()) return 0;
  out = out.first(at_most(end_ - offset, out.size()));
  const std::size_t count =
      stream_ ? read_fully(*stream_, out) : read_around_faults(*file_, offset, out, unreadable_);
  if (count < out.size()) end_ = offset + count;
  return count;
}

// Twice the room needed is kept, so that each byte is moved only a few times.
void Window::make_room(std::size_t before, std::size_t after) {
  const std::size_t capacity = buffer_.bytes().size();
  if (head_ >= before && capacity - head_ >= after) return;
  const std::size_t kept = buffered();
  const std::size_t needed = 2 * (before + std::max(after, kept));
  Buffer larger;
  if (capacity < needed) larger.reserve(needed + needed / 2);
  std::uint8_t* const to = (capacity < needed ? larger : buffer_).data();
  if (kept != 0) std::memmove(to + before, buffer_.data() + head_, kept);
  if (capacity < needed) buffer_ = std::move(larger);
  head_ = before;
  filled_ = before + kept;
}

Bytes Window::peek(std::uint64_t offset, std::size_t size) {
  const auto skip = static_cast<std::size_t>(offset - offset_);
  if (skip + size > buffered()) {
    make_room(0, skip + size);
    filled_ += fetch(offset_ + buffered(), {buffer_.data() + filled_, skip + size - buffered()});
  }
  if (skip >= buffered()) return {};
  return {buffer_.data() + head_ + skip, std::min(size, buffered() - skip)};
}

std::size_t Window::glimpse(std::uint64_t offset, MutableBytes out) {
  if (!stream_ && offset + out.size() > offset_ + buffered()) return fetch(offset, out);
  const Bytes bytes = peek(offset, out.size());
  copy_bytes(bytes, out.data());
  return bytes.size();
}

std::size_t Window::take(MutableBytes out) {
  std::size_t count = std::min(out.size(), buffered());
  copy_bytes({buffer_.data() + head_, count}, out.data());
  head_ += count;
  count += fetch(offset_ + count, out.subspan(count));
  offset_ += count;
  return count;
}

void Window::put_back(Bytes bytes) {
  make_room(bytes.size(), buffered());
  head_ -= bytes.size();
  offset_ -= bytes.size();
  copy_bytes(bytes, buffer_.data() + head_);
}

void Window::move_to(std::uint64_t offset) {
  head_ += at_most(offset - offset_, buffered());
  offset_ = offset;
  if (head_ == filled_) head_ = filled_ = 0;
  std::erase_if(unreadable_, [&](Range range) { return end_of(range) <= offset; });
}

void Window::cancel() noexcept {
  if (stream_) stream_->cancel();
}

}  // namespace arc::detail
