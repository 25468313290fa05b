#include "arc/reader.hpp"

#include <utility>

#include "archive/range_read.hpp"
#include "archive/sticky_error.hpp"
#include "base/memory_io.hpp"

namespace arc {

using detail::Extraction, detail::MiB, detail::RangeRead, detail::Reading, detail::Scope,
    detail::SeekIndex, detail::SpanSource, detail::StickyError, detail::VectorSink,
    detail::ByteVector;

struct Reader::State {
  State(const Archive& archive, const Keys& keys, Range range, const Context& context)
      : reading(archive, &keys, context), index(reading), work(reading, index, range, true) {
    if (range != Range{} && reading.volumes().seekable()) reading.warn_if_first_copy_is_damaged();
  }

  void refill() {
    buffer.clear();
    VectorSink sink(buffer);
    try {
      more = failure.guard([&] { return work.run(sink, 4 * MiB); });
    } catch (...) {
      // What came before the failure is authentic, and goes out first.
      if (buffer.empty()) throw;
    }
    unread = SpanSource(buffer);
  }

  Reading reading;
  SeekIndex index;
  RangeRead work;
  StickyError failure;
  ByteVector buffer;
  SpanSource unread;
  bool more = true;
};

Reader::Reader(const Archive& archive, const Keys& keys, Range range, const Context& context)
    : state_(std::make_unique<State>(archive, keys, range, context)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

std::size_t Reader::read(MutableBytes out) {
  while (state_->unread.empty() && state_->more) state_->refill();
  return state_->unread.read(out);
}

std::uint64_t Reader::read_to(Sink& sink) {
  struct Counter final : Sink {
    explicit Counter(Sink& to) : next(to) {}
    void write(Bytes bytes) override {
      next.write(bytes);
      count += bytes.size();
    }
    Sink& next;
    std::uint64_t count = 0;
  } counter(sink);

  const Bytes held = std::exchange(state_->unread, SpanSource()).rest();
  state_->more = true;
  state_->failure.keep([&] {
    if (!held.empty()) counter.write(held);
  });
  state_->more = state_->failure.guard([&] { return state_->work.run(counter); });
  return counter.count;
}

SalvageReport salvage(const Archive& archive, const Keys& keys, Sink& sink, Range range,
                      const Context& context) {
  Reading reading(archive, &keys, context);
  const bool whole = range == Range{};
  Scope scope;
  if (!whole && reading.volumes().seekable()) {
    reading.warn_if_first_copy_is_damaged();
    scope = SeekIndex(reading).wide_scope(range.offset);
  }
  Extraction extraction(reading, scope, {range, whole, true}, threads_for(range, reading));
  report_progress_of(extraction, reading, range);
  extraction.run(sink);

  const std::uint64_t position = extraction.delivery().position();
  SalvageReport report{position - range.offset, extraction.delivery().holes(),
                       extraction.failure()};
  if (!extraction.is_satisfied()) report.holes.push_back({position, Range::to_end});
  return report;
}

}  // namespace arc
