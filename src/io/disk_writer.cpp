#include "io/disk_writer.hpp"

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "os/disk.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace arc::detail {
namespace {

/// Smaller holes would cut a database's files into a great many extents, and save little.
constexpr std::size_t hole_size = 64 * KiB;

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

/// Cuts bytes that belong at `offset` into runs of zeros and of data, at multiples of `hole_size`.
template <class Visit>
void for_each_run(std::uint64_t offset, Bytes bytes, Visit visit) {
  std::size_t begin = 0;
  bool in_zeros = false;
  for (std::size_t at = 0, size = 0; at < bytes.size(); at += size) {
    size = at_most(hole_size - (offset + at) % hole_size, bytes.size() - at);
    const bool zeros = bytes[at] == 0 && length_before_nuls(bytes.subspan(at, size)) == 0;
    if (zeros != in_zeros && at > begin) {
      visit(offset + begin, bytes.subspan(begin, at - begin), in_zeros);
      begin = at;
    }
    in_zeros = zeros;
  }
  if (!bytes.empty()) visit(offset + begin, bytes.subspan(begin), in_zeros);
}

}  // namespace

void DiskWriter::write(Bytes bytes) {
  if (!std::exchange(begun_, true)) begin();
  while (!bytes.empty()) bytes = ring_ ? gather(bytes) : write_through_cache(bytes);
}

void DiskWriter::begin() {
  appends_ = file_.appends();
  offset_ = next_offset();
  direct_from_ = divide_up(offset_ + cached_start, piece_size) * piece_size;
}

Bytes DiskWriter::write_through_cache(Bytes bytes) {
  const Bytes now =
      offset_ < direct_from_ ? bytes.first(at_most(direct_from_ - offset_, bytes.size())) : bytes;
  put_next(offset_, now, false);
  write_back_.add(file_, now.size());
  offset_ += now.size();
  if (offset_ == direct_from_) go_direct();
  return bytes.subspan(now.size());
}

void DiskWriter::go_direct() {
  if (os::file_size_limit() != Range::to_end || !os::gains_by_direct_writes(file_)) return;
  if (kind_ == Kind::shared) direct_ = os::open_again(file_, os::Access::write);
  if (os::bypass_page_cache(kind_ == Kind::shared ? direct_ : file_, true)) {
    ring_.emplace(pieces);
    extended_to_ = offset_;
  }
}

Bytes DiskWriter::gather(Bytes bytes) {
  const std::uint64_t number = offset_ / piece_size;
  if (const auto& writing = writes_[number % pieces]; writing.valid()) writing.get();
  // Whoever writes until the disk is full is told by the very write that does not fit.
  if (kind_ == Kind::shared && offset_ % piece_size == 0 &&
      os::count_space(file_).available < 2 * pieces * piece_size) {
    flush();
    return bytes;
  }
  const MutableBytes room = (*ring_)[number].subspan(offset_ % piece_size);
  const std::size_t count = std::min(room.size(), bytes.size());
  copy_for_disk(bytes.first(count), room.data());
  offset_ += count;
  if (count == room.size()) send_piece(number);
  return bytes.subspan(count);
}

void DiskWriter::send_piece(std::uint64_t number) {
  std::shared_future<void> previous;
  if (kind_ == Kind::shared) {
    previous = writes_[(number - 1) % pieces];
  } else if (offset_ > extended_to_) {
    extend_ahead();
  }
  // Where no thread can be had, the write is made when it is waited for.
  writes_[number % pieces] =
      std::async(std::launch::async | std::launch::deferred, [this, number, previous]() mutable {
        if (previous.valid()) std::exchange(previous, {}).get();
        if (kind_ == Kind::shared) return put_next(number * piece_size, (*ring_)[number], true);
        put_at(number * piece_size, (*ring_)[number]);
      });
}

// Only writes to blocks that the file already has run side by side. The rest are merely slower, so
// a failure is left for them to find, and the last of a disk is not taken on a guess.
void DiskWriter::extend_ahead() {
  const Range more{extended_to_, std::min<std::uint64_t>(extended_to_, 256 * MiB)};
  extended_to_ = end_of(more);
  if (has_holes_ || os::count_space(file_).available <= 4 * more.length) {
    file_.resize(extended_to_);
  } else {
    os::extend_with_blocks(file_, more);
  }
}

void DiskWriter::put_at(std::uint64_t offset, Bytes bytes) {
  for_each_run(offset, bytes, [&](std::uint64_t at, Bytes run, bool zeros) {
    if (!zeros) return file_.write_at(at, run, name_);
    has_holes_ = true;
    os::punch_hole(file_, {at, run.size()});  // which frees what was taken ahead
  });
}

void DiskWriter::put_next(std::uint64_t offset, Bytes bytes, bool direct) {
  for_each_run(offset, bytes, [&](std::uint64_t /*at*/, Bytes run, bool zeros) {
    if (zeros && skip_zeros(run.size())) {
      if (run.size() >= hole_size) has_holes_ = true;
    } else {
      // Whatever kept a direct write short, a plain one gets past it or reports it.
      file_.write(direct ? write_directly(run) : run, name_);
    }
  });
}

// Only at the file's end: before it lie old bytes, and in append mode somebody else may be writing.
bool DiskWriter::skip_zeros(std::size_t count) const {
  if (appends_) return false;
  const std::uint64_t at = next_offset();
  if (at < file_.examine(name_).size || file_.resize(at + count)) return false;
  // XFS sets blocks aside past the end of a growing file.
  os::punch_hole(file_, {at, count});
  return !file_.seek(at + count);
}

/// Returns what is left.
Bytes DiskWriter::write_directly(Bytes bytes) const {
  const std::uint64_t at = next_offset();
  const std::size_t count = direct_.write_once_at(at, bytes).count;
  if (count == 0) return bytes;
  if (const auto failure = file_.seek(at + count)) throw system_failure("write " + name_, failure);
  return bytes.subspan(count);
}

std::uint64_t DiskWriter::next_offset() const {
  return (appends_ ? file_.seek_to_end() : file_.position()).value_or(0);
}

void DiskWriter::flush() {
  if (!ring_) return;
  for (const std::shared_future<void>& writing : writes_) {
    if (writing.valid()) writing.get();
  }
  const Bytes rest = (*ring_)[offset_ / piece_size].first(offset_ % piece_size);
  const std::uint64_t end = offset_;
  offset_ -= rest.size();  // so that after a failure nothing is written twice
  if (kind_ == Kind::shared) {
    put_next(offset_, rest, false);
  } else {
    std::error_code failure = make_error_code(std::errc::io_error);
    if (os::bypass_page_cache(file_, false)) failure = file_.resize(end);
    if (!failure) failure = file_.seek(end);
    if (failure) throw system_failure("write " + name_, failure);
    put_at(offset_, rest);
  }
  offset_ = end;
  ring_.reset();
}

void DiskWriter::sync() {
  flush();
  file_.sync(name_);
  write_back_.finish(file_);
}

}  // namespace arc::detail
