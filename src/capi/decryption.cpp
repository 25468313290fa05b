#include "capi/decryption.hpp"

#include "base/access.hpp"
#include "base/buffer.hpp"
#include "base/sizes.hpp"
#include "volume/archive_storage.hpp"

namespace arc::capi {

void Decryption::open(const arc_options& options, const Context& context) {
  const Archive archive = place_.open(options.reading);
  const detail::Volumes& volumes = detail::Access::storage(archive).volumes();
  is_local_ = volumes.has_local_paths();
  if (volumes.seekable()) {
    seekable_.emplace(archive, options.keys, context);
  } else {
    in_order_.emplace(archive, options.keys, Range{}, context);
  }
}

void Decryption::deliver_rest(std::uint64_t offset, Sink& sink) {
  if (seekable_) {
    seekable_->read_to({offset}, sink);
  } else {
    in_order_.value().read_to(sink);
  }
}

void Decryption::deliver(Range range, Sink& sink) const {
  const SeekableReader& reader = seekable_.value();
  if (range.length >= 2 * reader.unit_around(0).length) {
    reader.read_to(range, sink);
    return;
  }
  // These go through the reader's cache, a unit at a time so that a loss costs no byte before it.
  detail::Buffer buffer;
  while (range.length != 0) {
    const Range unit = reader.unit_around(range.offset);
    const std::uint64_t size = std::min(range.length, unit.offset + unit.length - range.offset);
    const MutableBytes piece = buffer.reserve(static_cast<std::size_t>(size));
    const std::size_t count = reader.read_at(range.offset, piece);
    sink.write(piece.first(count));
    if (count < size) return;
    range = {range.offset + size, range.length - size};
  }
}

}  // namespace arc::capi
