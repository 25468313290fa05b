#include "read/opened_archive.hpp"

#include "read/closing_signature.hpp"

namespace arc::detail {

OpenedArchive::OpenedArchive(const Archive& archive, const Keys& keys, const Context& context)
    : session_(archive, &keys, context),
      seeks_(session_),
      unit_size_(session_.parameters().compressed() ? session_.parameters().block_size
                                                    : session_.parameters().frame_size),
      units_(std::clamp<std::size_t>(16 * MiB / unit_size_, 2, 64)) {
  if (session_.authorship() == nullptr) {
    session_.report_signature(session_.signature());
  } else if (can_seek()) {
    session_.report_signature(hold_to_closing_signature(session_, seeks_, signed_index_));
  }
}

Range OpenedArchive::unit_around(std::uint64_t offset) const {
  const std::uint64_t chunk_size = session_.parameters().chunk_size;
  const std::uint64_t in_chunk = offset % chunk_size / unit_size_ * unit_size_;
  return {offset - offset % chunk_size + in_chunk,
          std::min<std::uint64_t>(unit_size_, chunk_size - in_chunk)};
}

std::optional<std::uint64_t> OpenedArchive::known_size() const {
  const std::uint64_t size = size_;
  return size == Range::to_end ? std::nullopt : std::optional(size);
}

void OpenedArchive::deliver(Range range, Sink& sink) {
  range.offset = std::min<std::uint64_t>(range.offset, INT64_MAX);
  if (range.offset >= size_) return;
  if (range.length >= 2 * unit_size_) {
    Delivery delivery(*this, range);
    delivery.gate().deliver_to(sink);
    delivery.run();
    return;
  }
  for (std::uint64_t offset = range.offset; offset < end_of(range) && offset < size_;) {
    const auto unit = unit_at(range_between(offset, end_of(range)), Gate::Holes::refuse);
    const Bytes rest =
        Bytes(*unit).subspan(at_most(offset - unit_around(offset).offset, unit->size()));
    if (rest.empty()) return;
    sink.write(rest.first(at_most(end_of(range) - offset, rest.size())));
    offset += rest.size();
  }
}

std::shared_ptr<const ByteVector> OpenedArchive::unit_at(Range needed, Gate::Holes holes) {
  const Range unit = unit_around(needed.offset);
  if (auto cached = units_.find(unit.offset)) return cached;
  auto text = std::make_shared<ByteVector>();
  Delivery delivery(*this, unit, holes);
  delivery.gate().deliver_to(
      [&](const Released& piece) { append(*text, piece.from(unit.offset + text->size())); });
  try {
    delivery.run();
  } catch (const Error&) {
    // The last block can be intact though the end after it is not.
    if (unit.offset + text->size() < end_of(needed)) throw;
    return text;
  }
  return units_.add(unit.offset, text);
}

std::uint64_t OpenedArchive::size() {
  if (size_ == Range::to_end) size_ = authenticated_size(session_, seeks_);
  return size_;
}

Delivery::Delivery(OpenedArchive& archive, Range range, Gate::Holes holes, bool with_progress)
    : archive_(archive),
      gate_(archive.session_.unlocked(), archive.awaits_verdict() ? Range{} : range, holes),
      work_(archive.session_, archive.seeks_, gate_, with_progress) {
  gate_.show_only(range);
  if (archive.awaits_verdict()) annex_check_.emplace(archive.session_, gate_);
  work_.on_loss = [&archive](Range lost, const Error& cause) { archive.losses_.add(lost, cause); };
}

bool Delivery::run(std::uint64_t pause_after) {
  if (work_.run(pause_after)) return true;
  conclude();
  return false;
}

void Delivery::conclude() {
  if (has_succeeded_) return;
  gate_.require_success();
  if (annex_check_) archive_.session_.report_signature(annex_check_->require_closing_signature());
  // A read that ends just at the end has not asked whether that end is in doubt.
  if (gate_.rest().length != 0) archive_.size_ = gate_.size().value();
  has_succeeded_ = true;
}

}  // namespace arc::detail
