#include "tar/plaintext.hpp"

#include <algorithm>

#include "arc/info.hpp"

namespace arc::tar {
namespace {

constexpr std::size_t max_runs_at_once = 8;
/// A run that is being read ahead has these bytes at hand, or soon will.
constexpr std::uint64_t longest_jump_in_a_run = std::uint64_t{4} << 20;

}  // namespace

Plaintext::Plaintext(Archive archive, Keys keys, Context context, Need need, Troubles& troubles)
    : archive_(std::move(archive)),
      keys_(std::move(keys)),
      context_(std::move(context)),
      troubles_(troubles) {
  context_.on_warning = [&troubles](const std::string& message) { troubles.warn(message); };
  if (need == Need::parts && can_seek()) return;
  Reader& reader = reader_.emplace(archive_, keys_, Range{}, context_);
  whole_ = std::make_unique<ReadAhead>(0, [&reader](Sink& sink) { reader.read_to(sink); });
}

bool Plaintext::can_seek() {
  try {
    if (!seekable_ && !is_pipe_) seekable_.emplace(archive_, keys_, context_);
  } catch (const Error& error) {
    // Any other misuse is a `Reader`'s to report.
    if (error.code() != Code::usage) throw;
    is_pipe_ = true;
  }
  return !is_pipe_;
}

SeekableReader& Plaintext::seekable() {
  if (!can_seek() || !seekable_) throw std::logic_error("a pipe cannot seek");
  return *seekable_;
}

std::unique_ptr<Source> Plaintext::index() {
  return can_seek() ? seekable().index() : nullptr;
}

std::uint64_t Plaintext::size() {
  return size_ ? *size_ : seekable().size();
}

void Plaintext::finish() {
  try {
    if (whole_) whole_->from(Range::to_end);
  } catch (const Error& error) {
    troubles_.fail(error);
  }
  whole_.reset();
}

Bytes Plaintext::from(std::uint64_t offset, std::uint64_t wanted) {
  const Bytes bytes = some_from(offset, wanted);
  return bytes.first(static_cast<std::size_t>(std::min<std::uint64_t>(wanted, bytes.size())));
}

Bytes Plaintext::some_from(std::uint64_t offset, std::uint64_t wanted) {
  if (whole_) {
    try {
      const Bytes bytes = whole_->from(offset);
      if (bytes.empty()) size_ = whole_->position();
      return bytes;
    } catch (const Error& error) {
      if (!is_loss(error) || !can_seek()) throw;
      finish();
    }
  }
  if (loss_ && offset >= lost_.offset && offset - lost_.offset < lost_.length) throw Error(*loss_);
  Run* const expected = expected_run(offset);
  Run& run = expected != nullptr ? *expected : guessed_run(offset);
  Bytes bytes;
  try {
    if (run.ahead && offset >= run.ahead->oldest()) bytes = run.ahead->from(offset);
  } catch (const Error&) {
    // The fault may lie in bytes that were passed over. If not, it comes again below.
    run.ahead.reset();
  }
  if (bytes.empty()) bytes = read_now(offset, wanted);
  run.position = offset + std::min<std::uint64_t>(wanted, bytes.size());
  return bytes;
}

void Plaintext::expect(const std::vector<Range>& ranges) {
  expected_.clear();
  expected_bytes_ = expected_bytes_done_ = 0;
  for (const Range& range : ranges) {
    const std::uint64_t end = range.offset + range.length;
    // Joining two ranges is free unless a whole frame or block lies between them.
    if (expected_.empty() ||
        seekable().unit_around(range.offset).offset > end_of_unit(expected_.back().end - 1)) {
      expected_.push_back({.start = range.offset, .end = range.offset});
    }
    Run& last = expected_.back();
    expected_bytes_ += std::max(end, last.end) - last.end;
    last.end = std::max(end, last.end);
  }
}

Plaintext::Run* Plaintext::expected_run(std::uint64_t offset) {
  while (!expected_.empty() && expected_.front().end <= offset) {
    expected_bytes_done_ += expected_.front().end - expected_.front().start;
    expected_.pop_front();
  }
  if (expected_.empty() || offset < expected_.front().start) return nullptr;
  Run& run = expected_.front();
  if (context_.on_progress) {
    context_.on_progress(expected_bytes_done_ + offset - run.start, expected_bytes_);
  }
  if (!run.ahead) read_ahead(run, offset);
  // A long run has work for all threads. Short ones have only together.
  const std::size_t at_once = context_.threads != 0 ? context_.threads : max_runs_at_once;
  for (std::size_t i = 1; i < std::min(at_once, expected_.size()); ++i) {
    if (expected_[i - 1].end - expected_[i - 1].start > longest_jump_in_a_run) break;
    if (!expected_[i].ahead) read_ahead(expected_[i], expected_[i].start);
  }
  return &run;
}

Plaintext::Run& Plaintext::guessed_run(std::uint64_t offset) {
  const Range unit = seekable().unit_around(offset);
  const auto found = std::ranges::find_if(guessed_, [&](const Run& run) {
    if (run.ahead) {
      return offset >= run.ahead->oldest() && offset <= run.position + longest_jump_in_a_run;
    }
    return offset >= run.position && offset <= run.position + unit.length;
  });
  if (found != guessed_.end()) {
    guessed_.splice(guessed_.begin(), guessed_, found);
  } else {
    if (guessed_.size() == max_runs_at_once) guessed_.pop_back();
    guessed_.push_front({.start = offset, .position = offset});
  }
  // The further a run has come the further it is read, so a wrong guess wastes little.
  Run& run = guessed_.front();
  const bool enters_unit = unit.offset >= run.position;
  if (enters_unit && offset - run.start >= 2 * unit.length && (!run.ahead || offset >= run.end)) {
    run.end = end_of_unit(offset + std::min(offset - run.start, max_offset / 8) * 8);
    read_ahead(run, offset);
  }
  return run;
}

void Plaintext::read_ahead(Run& run, std::uint64_t offset) {
  const Range range{offset, run.end - offset};
  const SeekableReader& reader = seekable();
  run.ahead = std::make_unique<ReadAhead>(
      offset, [&reader, range](Sink& sink) { reader.read_to(range, sink); });
}

Bytes Plaintext::read_now(std::uint64_t offset, std::uint64_t wanted) {
  const auto size = static_cast<std::size_t>(std::min(wanted, end_of_unit(offset) - offset));
  buffer_.resize(std::max(size, buffer_.size()));
  try {
    return Bytes(buffer_).first(seekable().read_at(offset, MutableBytes(buffer_).first(size)));
  } catch (const Error& error) {
    if (!is_loss(error)) throw;
    const std::uint64_t chunk_size = archive_.chunk_size();
    loss_ = error;
    lost_ = {offset, error.code() == Code::truncated ? chunk_size - offset % chunk_size
                                                     : end_of_unit(offset) - offset};
    throw;
  }
}

std::optional<std::uint64_t> Plaintext::after_loss() {
  if (!can_seek()) return std::nullopt;
  if (!end_of_chunks_) {
    const std::vector<ChunkFile> chunks = chunks_holding(archive_, {});
    end_of_chunks_ = chunks.empty() ? 0 : (chunks.back().chunk + 1) * archive_.chunk_size();
  }
  const std::uint64_t next = lost_.offset + lost_.length;
  return next < end_of_chunks_ ? std::optional(next) : std::nullopt;
}

std::uint64_t Plaintext::end_of_unit(std::uint64_t offset) {
  const Range unit = seekable().unit_around(offset);
  return unit.offset + unit.length;
}

void read_contents(TarInput& input, std::uint64_t data_offset, std::span<const Range> extents,
                   const std::function<void(std::uint64_t offset, Bytes bytes)>& take) {
  for (const Range& extent : extents) {
    for (std::uint64_t done = 0; done < extent.length;) {
      const Bytes bytes = input.from(data_offset + done, extent.length - done);
      if (bytes.empty()) throw Error(Code::truncated, "the tar in the archive is cut short");
      take(extent.offset + done, bytes);
      done += bytes.size();
    }
    data_offset += extent.length;
  }
}

}  // namespace arc::tar
