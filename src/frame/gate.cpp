#include "frame/gate.hpp"

#include "arc/error.hpp"
#include "base/zeros.hpp"
#include "format/layout.hpp"

namespace arc::detail {
namespace {

Error plaintext_lost_at(std::uint64_t offset) {
  return {Code::damaged, "plaintext is lost at offset " + std::to_string(offset), {}, offset};
}

}  // namespace

Gate::Gate(const Unlocked& archive, Range range, Holes holes, Content content)
    : archive_(archive),
      reads_annex_(content == Content::annex),
      fills_holes_(holes == Holes::fill),
      is_probe_(range.length == 0 && !fills_holes_),
      position_(std::min<std::uint64_t>(range.offset, INT64_MAX)),
      end_(end_of({position_, is_probe_ ? 1 : range.length})) {}

void Gate::hand_blocks_to(BodyListener& listener) {
  parser_.emplace(archive_.parameters, archive_.key, listener);
}

void Gate::pass(const OpenedFrame& frame) {
  const Parameters& p = archive_.parameters;
  const Prefix& prefix = frame.prefix_;
  if (frame.origin_ != &archive_.key || frame.text_.size() != prefix.length) {
    throw std::logic_error("the frame was not opened for this archive");
  }
  if (archive_.ledger.admit(prefix, p)) {
    if (witness) witness(frame);
  } else if (reads_annex_ || !prefix.annex) {
    note_loss();
  }
  if (prefix.annex != reads_annex_) return;
  if (p.compressed()) return parser_.value().feed(prefix, frame.text_);
  const std::uint64_t end = prefix.chunk * p.chunk_size + body_end(prefix, p);
  put(end - prefix.length, frame.text_);
  if (prefix.ends_content()) size_ = end;
}

void Gate::pass(const Block& block) {
  if (block.maker_ != &parser_.value()) throw std::logic_error("the block is another gate's");
  if (block.text_.empty()) {
    skip_to(end_of(block.range_));
  } else {
    put(block.range_.offset, block.text_);
  }
  if (block.is_end_) size_ = block.range_.offset;
}

void Gate::require_success() const {
  if (first_loss_ || !is_through()) throw plaintext_lost_at(first_loss_.value_or(position_));
}

void Gate::put(std::uint64_t offset, Bytes text) {
  skip_to(offset);
  const std::uint64_t end = std::min(offset + text.size(), end_);
  if (end <= position_) return;
  if (sink_ != nullptr && !is_probe_) {
    sink_->write(text.subspan(static_cast<std::size_t>(position_ - offset),
                              static_cast<std::size_t>(end - position_)));
  }
  position_ = end;
}

void Gate::skip_to(std::uint64_t offset) {
  offset = std::min(offset, end_);
  if (offset <= position_) return;
  note_loss();
  if (holes_.empty() || end_of(holes_.back()) != position_) holes_.push_back({position_, 0});
  holes_.back().length += offset - position_;
  if (sink_ != nullptr) write_zeros(*sink_, offset - position_);
  position_ = offset;
}

void Gate::note_loss() {
  if (!first_loss_) first_loss_ = position_;
  if (!fills_holes_) throw plaintext_lost_at(position_);
}

}  // namespace arc::detail
