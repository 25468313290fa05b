#include "arc/reader.hpp"

#include <utility>

#include "base/memory_io.hpp"
#include "base/sticky_error.hpp"
#include "read/annex_check.hpp"
#include "read/counting_sink.hpp"
#include "read/range_read.hpp"

namespace arc {

using detail::MiB, detail::RangeRead, detail::ReadSession, detail::SeekIndex, detail::SpanSource,
    detail::StickyError, detail::VectorSink, detail::ByteVector;

struct Reader::State {
  State(const Archive& archive, const Keys& keys, Range range, const Context& context)
      : session(archive, &keys, context),
        index(session),
        gate(session.unlocked(), range),
        work(session, index, gate, true) {
    session.report_signature(session.signature());
    if (range == Range{}) {
      if (session.authorship() != nullptr) annex_check.emplace(session, gate);
    } else if (session.volumes().seekable()) {
      session.warn_if_first_copy_is_damaged();
    }
  }

  /// Returns whether more is to come.
  bool deliver(Sink& sink, std::uint64_t pause_after) {
    return failure.guard([&] {
      gate.deliver_to(&sink);
      if (work.run(pause_after)) return true;
      gate.require_success();
      if (annex_check && !std::exchange(closed, true)) {
        session.report_signature(annex_check->require_closing_signature());
      }
      return false;
    });
  }

  void refill() {
    buffer.clear();
    VectorSink sink(buffer);
    try {
      more = deliver(sink, 4 * MiB);
    } catch (...) {
      // What came before the failure is authentic, and goes out first.
      if (buffer.empty()) throw;
    }
    unread = SpanSource(buffer);
  }

  ReadSession session;
  SeekIndex index;
  detail::Gate gate;
  std::optional<detail::AnnexCheck> annex_check;
  RangeRead work;
  StickyError failure;
  ByteVector buffer;
  SpanSource unread;
  bool more = true;
  bool closed = false;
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
  detail::CountingSink counter(sink);
  const Bytes held = std::exchange(state_->unread, SpanSource()).rest();
  state_->more = true;
  state_->failure.keep([&] {
    if (!held.empty()) counter.write(held);
  });
  state_->more = state_->deliver(counter, Range::to_end);
  return counter.count();
}

}  // namespace arc
