#include "arc/reader.hpp"

#include <deque>
#include <utility>

#include "base/sticky_error.hpp"
#include "read/opened_archive.hpp"
#include "volume/output_guard.hpp"

namespace arc {

using detail::Released;

struct Reader::State {
  State(const Archive& archive, const Keys& keys, Range range, const Context& context)
      : opened(archive, keys, context),
        delivery(opened, range, detail::Gate::Holes::refuse, true),
        position(range.offset),
        end(detail::end_of(range)) {
    if (range != Range{} && opened.can_seek()) opened.session().warn_if_first_copy_is_damaged();
  }

  /// Returns whether more is to come.
  bool deliver(std::function<void(const Released&)> keeper, std::uint64_t pause_after) {
    return failure.guard([&] {
      delivery.gate().deliver_to(std::move(keeper));
      return delivery.run(pause_after);
    });
  }

  // A caller who has all of the range has no reason to read again, and would miss the verdict.
  bool must_read_on() const {
    return opened.awaits_verdict() && !unread.empty() && unread.back().end() == end;
  }

  void refill() {
    try {
      do {
        more = deliver([this](const Released& piece) { unread.push_back(piece); }, 4 * detail::MiB);
      } while (more && must_read_on());
    } catch (...) {
      // What came before the failure is authentic, and goes out first.
      if (opened.awaits_verdict()) unread.clear();
      if (unread.empty()) throw;
    }
  }

  /// Moves past the bytes that it returns.
  Bytes next_bytes(const Released& piece, std::size_t wanted) {
    const Bytes rest = piece.from(position);
    if (rest.empty()) throw std::logic_error("the gate has left a gap");
    position += std::min(rest.size(), wanted);
    return rest.first(std::min(rest.size(), wanted));
  }

  detail::OpenedArchive opened;
  detail::Delivery delivery;
  detail::StickyError failure;
  std::deque<Released> unread;
  std::uint64_t position;
  std::uint64_t end;
  bool more = true;
};

Reader::Reader(const Archive& archive, const Keys& keys, Range range, const Context& context)
    : state_(std::make_unique<State>(archive, keys, range, context)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

std::size_t Reader::read(MutableBytes out) {
  State& state = *state_;
  while (state.unread.empty() && state.more) state.refill();
  std::size_t count = 0;
  while (count < out.size() && !state.unread.empty()) {
    const Bytes bytes = state.next_bytes(state.unread.front(), out.size() - count);
    detail::copy_bytes(bytes, &out[count]);
    count += bytes.size();
    if (state.position == state.unread.front().end()) state.unread.pop_front();
  }
  return count;
}

std::uint64_t Reader::read_to(Sink& sink) {
  State& state = *state_;
  detail::refuse_output_over(state.opened.session().volumes(), sink);
  const std::uint64_t start = state.position;
  const auto pass_on = [&](const Released& piece) {
    sink.write(state.next_bytes(piece, SIZE_MAX));
  };
  state.more = true;
  state.failure.keep([&] { std::ranges::for_each(std::exchange(state.unread, {}), pass_on); });
  state.more = state.deliver(pass_on, Range::to_end);
  return state.position - start;
}

}  // namespace arc
