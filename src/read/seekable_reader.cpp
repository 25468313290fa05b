#include "arc/reader.hpp"
#include "base/access.hpp"
#include "base/memory_io.hpp"
#include "read/opened_archive.hpp"
#include "volume/output_guard.hpp"

namespace arc {

struct SeekableReader::State : detail::OpenedArchive {
  using OpenedArchive::OpenedArchive;
};

SeekableReader::SeekableReader(const Archive& archive, const Keys& keys, const Context& context) {
  if (!detail::Access::storage(archive).volumes().seekable()) {
    throw Error(Code::usage, "a SeekableReader needs storage that can seek", "use a Reader");
  }
  state_ = std::make_unique<State>(archive, keys, context);
  state_->session().warn_if_first_copy_is_damaged();
}
SeekableReader::SeekableReader(SeekableReader&&) noexcept = default;
SeekableReader& SeekableReader::operator=(SeekableReader&&) noexcept = default;
SeekableReader::~SeekableReader() = default;

std::size_t SeekableReader::read_at(std::uint64_t offset, MutableBytes out) const {
  std::size_t count = 0;
  detail::SpanSink sink(out, count);
  state_->deliver({offset, out.size()}, sink);
  return count;
}

std::uint64_t SeekableReader::read_to(Range range, Sink& sink) const {
  detail::refuse_output_over(state_->session().volumes(), sink);
  std::uint64_t count = 0;
  detail::Delivery delivery(*state_, range);
  delivery.gate().deliver_to([&](const detail::Released& piece) {
    sink.write(piece.from(piece.offset()));
    count += piece.end() - piece.offset();
  });
  delivery.run();
  return count;
}

Range SeekableReader::unit_around(std::uint64_t offset) const {
  return state_->unit_around(offset);
}

std::unique_ptr<Source> SeekableReader::index() const {
  return state_->index();
}

std::uint64_t SeekableReader::size() const {
  return state_->size();
}

}  // namespace arc
