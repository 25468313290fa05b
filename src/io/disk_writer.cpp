#include "io/disk_writer.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "io/platform.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace arc::detail {
namespace {

std::size_t padding_to(const std::uint8_t* address, std::size_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

/// This copy is made in turn, and only the disk reads its result, so it skips the processor's
/// cache.
void copy_for_disk(Bytes from, std::uint8_t* to) {
#ifdef __SSE2__
  constexpr std::size_t step = sizeof(__m128i);
  std::size_t done = std::min(from.size(), padding_to(to, step));
  copy_bytes(from.first(done), to);
  for (; done + step <= from.size(); done += step) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[done])));
  }
  _mm_sfence();
  from = from.subspan(done);
  to += done;
#endif
  copy_bytes(from, to);
}

}  // namespace

void WriteBack::add(const Descriptor& file, std::size_t count) {
  constexpr std::size_t step = 8 * MiB;
  written_ += count;
  // Writing out a page that is still being filled could stall the next write.
  const std::uint64_t settled = written_ - written_ % step;
  if (settled == started_) return;
  platform::start_write_back(file.get(), range_between(started_, settled));
  started_ = settled;
}

void DiskWriter::write(Bytes bytes) {
  while (!bytes.empty()) bytes = ring_.empty() ? write_through_cache(bytes) : gather(bytes);
}

Bytes DiskWriter::write_through_cache(Bytes bytes) {
  const Bytes now =
      size_ < cached_start ? bytes.first(at_most(cached_start - size_, bytes.size())) : bytes;
  file_.write(now, name_);
  write_back_.add(file_, now.size());
  size_ += now.size();
  if (size_ == cached_start) go_direct();
  return bytes.subspan(now.size());
}

void DiskWriter::go_direct() {
  if (file_size_limit() != Range::to_end || !platform::gains_by_direct_writes(file_.get())) return;
  // A piece that is one huge page reaches the disk as one request.
  const MutableBytes all = memory_.reserve((pieces + 1) * piece_size);
  const MutableBytes ring = all.subspan(padding_to(all.data(), piece_size), pieces * piece_size);
  platform::prefer_huge_pages(ring);
  if (platform::bypass_page_cache(file_.get(), true)) ring_ = ring;
}

MutableBytes DiskWriter::present_piece() const {
  return ring_.subspan(size_ / piece_size % pieces * piece_size, piece_size);
}

Bytes DiskWriter::gather(Bytes bytes) {
  std::shared_future<void>& writing = writes_[size_ / piece_size % pieces];
  if (writing.valid()) writing.get();
  const MutableBytes whole = present_piece();
  const MutableBytes room = whole.subspan(size_ % piece_size);
  const std::size_t count = std::min(room.size(), bytes.size());
  copy_for_disk(bytes.first(count), room.data());
  size_ += count;
  if (count == room.size()) {
    if (size_ > allocated_) allocate_ahead();
    // Where no thread can be had, the write is made when it is waited for.
    writing = std::async(
        std::launch::async | std::launch::deferred,
        [this, whole, offset = size_ - piece_size] { file_.write_at(offset, whole, name_); });
  }
  return bytes.subspan(count);
}

// Only writes to blocks that the file already has run side by side. The rest are merely slower, so
// a failure is left for them to find, and the last of a disk is not taken on a guess.
void DiskWriter::allocate_ahead() {
  const std::uint64_t length = std::min<std::uint64_t>(allocated_, 256 * MiB);
  struct statvfs disk = {};
  if (::fstatvfs(file_.get(), &disk) == 0 &&
      std::uint64_t{disk.f_bavail} * disk.f_frsize > 4 * length) {
    platform::extend_file(file_.get(), {allocated_, length});
  }
  allocated_ += length;
}

void DiskWriter::finish() {
  if (ring_.empty()) return;
  for (const std::shared_future<void>& writing : writes_) {
    if (writing.valid()) writing.get();
  }
  if (!platform::bypass_page_cache(file_.get(), false) ||
      uninterrupted([&] { return ::ftruncate(file_.get(), static_cast<off_t>(size_)); }) != 0) {
    throw system_failure("write " + name_);
  }
  const Bytes rest = present_piece().first(size_ % piece_size);
  file_.write_at(size_ - rest.size(), rest, name_);
}

}  // namespace arc::detail
