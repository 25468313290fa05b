#include "arc/reader.hpp"
#include "base/access.hpp"
#include "base/memory_io.hpp"
#include "base/recent_cache.hpp"
#include "read/annex_check.hpp"
#include "read/counting_sink.hpp"
#include "read/index_source.hpp"
#include "read/range_read.hpp"

namespace arc {
namespace detail {

class SpanSink final : public Sink {
 public:
  explicit SpanSink(MutableBytes out) : out_(out) {}
  std::size_t written() const { return written_; }

  void write(Bytes bytes) override {
    if (bytes.size() > out_.size() - written_) throw std::logic_error("read past the range");
    copy_bytes(bytes, out_.data() + written_);
    written_ += bytes.size();
  }

 private:
  MutableBytes out_;
  std::size_t written_ = 0;
};

}  // namespace detail

struct SeekableReader::State {
  State(const Archive& archive, const Keys& keys, const Context& context)
      : session(archive, &keys, context),
        index(session),
        unit_size(session.parameters().compressed() ? session.parameters().block_size
                                                    : session.parameters().frame_size),
        cache(std::clamp<std::size_t>(16 * detail::MiB / unit_size, 2, 64)) {
    session.report_signature(session.signature());
    session.warn_if_first_copy_is_damaged();
  }

  void read(Range range, Sink& sink) {
    detail::Gate gate(session.unlocked(), range);
    gate.deliver_to(&sink);
    std::optional<detail::AnnexCheck> annex;
    if (range == Range{} && session.authorship() != nullptr) annex.emplace(session, gate);
    detail::RangeRead(session, index, gate, false).run();
    gate.require_success();
    if (annex) session.report_signature(annex->require_closing_signature());
    // A read that ends just at the end has not asked whether that end is in doubt.
    if (gate.rest().length != 0) size = gate.size().value();
  }

  Range unit_around(std::uint64_t offset) const {
    const std::uint64_t chunk_size = session.parameters().chunk_size;
    const std::uint64_t in_chunk = offset % chunk_size / unit_size * unit_size;
    return {offset - offset % chunk_size + in_chunk,
            std::min<std::uint64_t>(unit_size, chunk_size - in_chunk)};
  }

  /// It reaches the unit's end, the archive's end, or at least `needed_end`.
  std::shared_ptr<const detail::ByteVector> plaintext_of(Range unit, std::uint64_t needed_end) {
    if (auto cached = cache.find(unit.offset)) return cached;
    auto plaintext = std::make_shared<detail::ByteVector>();
    detail::VectorSink sink(*plaintext);
    try {
      read(unit, sink);
    } catch (const Error&) {
      // The last block can be intact though the end after it is not.
      if (unit.offset + plaintext->size() < needed_end) throw;
      return plaintext;
    }
    return cache.add(unit.offset, plaintext);
  }

  detail::ReadSession session;
  detail::SeekIndex index;
  std::size_t unit_size;
  /// The plaintext of frames, or with compression of blocks, by its offset.
  detail::RecentCache<std::uint64_t, detail::ByteVector> cache;
  std::atomic<std::uint64_t> size = Range::to_end;  ///< until the end has been authenticated
};

SeekableReader::SeekableReader(const Archive& archive, const Keys& keys, const Context& context) {
  if (!detail::Access::storage(archive).volumes().seekable()) {
    throw Error(Code::usage, "a SeekableReader needs storage that can seek", "use a Reader");
  }
  state_ = std::make_unique<State>(archive, keys, context);
}
SeekableReader::SeekableReader(SeekableReader&&) noexcept = default;
SeekableReader& SeekableReader::operator=(SeekableReader&&) noexcept = default;
SeekableReader::~SeekableReader() = default;

std::size_t SeekableReader::read_at(std::uint64_t offset, MutableBytes out) const {
  offset = std::min<std::uint64_t>(offset, INT64_MAX);
  if (offset >= state_->size) return 0;
  detail::SpanSink sink(out);
  if (out.size() >= 2 * state_->unit_size) {
    state_->read({offset, out.size()}, sink);
    return sink.written();
  }
  while (sink.written() < out.size()) {
    const std::uint64_t at = offset + sink.written();
    const Range unit = state_->unit_around(at);
    const auto plaintext = state_->plaintext_of(unit, at + (out.size() - sink.written()));
    const Bytes rest =
        Bytes(*plaintext).subspan(detail::at_most(at - unit.offset, plaintext->size()));
    sink.write(rest.first(std::min(rest.size(), out.size() - sink.written())));
    if (plaintext->size() < unit.length) break;
  }
  return sink.written();
}

std::uint64_t SeekableReader::read_to(Range range, Sink& sink) const {
  detail::CountingSink counter(sink);
  state_->read(range, counter);
  return counter.count();
}

Range SeekableReader::unit_around(std::uint64_t offset) const {
  return state_->unit_around(offset);
}

std::unique_ptr<Source> SeekableReader::index() const {
  return open_index(state_->session, state_->index);
}

std::uint64_t SeekableReader::size() const {
  if (state_->size == Range::to_end)
    state_->size = authenticated_size(state_->session, state_->index);
  return state_->size;
}

}  // namespace arc
