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

Released Released::within(Range range) const {
  const std::uint64_t start = std::max(offset_, range.offset);
  const Bytes rest = from(start);
  return {start, rest.first(at_most(end_of(range) - std::min(start, end_of(range)), rest.size())),
          memory_};
}

Gate::Gate(const Unlocked& archive, Range range, Holes holes, Content content)
    : archive_(archive),
      reads_annex_(content == Content::annex),
      on_hole_(holes),
      position_(std::min<std::uint64_t>(range.offset, INT64_MAX)),
      // One byte at its offset stands in for an empty range, and shows that the offset is there.
      end_(end_of({position_, range.length == 0 && holes != Holes::fill ? 1 : range.length})),
      window_(range) {}

void Gate::deliver_to(Sink& sink) {
  if (skips_holes()) throw std::logic_error("a sink cannot skip");
  keeper_ = [&sink](const Released& text) { sink.write(text.bytes_); };
  sink_ = &sink;
}

void Gate::deliver_to(std::function<void(const Released&)> keeper) {
  keeper_ = std::move(keeper);
  sink_ = nullptr;
}

void Gate::hand_blocks_to(BodyListener& listener) {
  parser_.emplace(archive_.parameters, archive_.key, listener);
}

void Gate::pass(const OpenedFrame& frame) {
  const Parameters& p = archive_.parameters;
  const Prefix& prefix = frame.prefix_;
  if (frame.origin_ != &archive_.key || !frame.memory_) {
    throw std::logic_error("the frame was not opened for this archive");
  }
  if (!is_signed(frame)) return;
  if (archive_.ledger.admit(prefix, p)) {
    if (witness) witness(frame);
  } else if (reads_annex_ || !prefix.annex) {
    note_loss();
    if (skips_holes()) return;
  }
  if (prefix.annex != reads_annex_) return;
  if (p.compressed()) return parser_.value().feed(prefix, frame.text_);
  const std::uint64_t end = prefix.chunk * p.chunk_size + body_end(prefix, p);
  put({end - prefix.length, frame.text_, frame.memory_});
  if (prefix.ends_content()) size_ = end;
}

void Gate::pass(const Block& block) {
  if (block.maker_ != &parser_.value()) throw std::logic_error("the block is another gate's");
  if (block.text_.empty()) {
    skip_to(end_of(block.range_));
  } else {
    put({block.range_.offset, block.text_, block.memory_});
  }
  if (block.is_end_) size_ = block.range_.offset;
}

void Gate::require_success() const {
  if (refusal_) throw Error(*refusal_);
  if (first_loss_ || !is_through()) throw plaintext_lost_at(first_loss_.value_or(position_));
}

bool Gate::is_signed(const OpenedFrame& frame) {
  const SignedFrames* const known = archive_.signed_frames;
  if (known == nullptr || frame.prefix_.annex || known->tags.holds(frame.prefix_, frame.tag_)) {
    return true;
  }
  const Error& error = known->refusal;
  if (!refusal_) refusal_.emplace(error.code(), error.what(), error.hint(), position_);
  if (on_hole_ == Holes::refuse) throw Error(*refusal_);
  return false;
}

void Gate::put(const Released& text) {
  skip_to(text.offset());
  const std::uint64_t end = std::min(text.end(), end_);
  if (end <= position_) return;
  const Released shown = text.within(range_between(position_, end)).within(window_);
  if (keeper_ && !shown.bytes_.empty()) keeper_(shown);
  position_ = end;
}

void Gate::skip_to(std::uint64_t offset) {
  offset = std::min(offset, end_);
  if (offset <= position_) return;
  note_loss();
  if (holes_.empty() || end_of(holes_.back()) != position_) holes_.push_back({position_, 0});
  holes_.back().length += offset - position_;
  const std::uint64_t shown_end = std::min(offset, end_of(window_));
  const std::uint64_t shown_start = std::min(std::max(position_, window_.offset), shown_end);
  if (sink_ != nullptr) write_zeros(*sink_, shown_end - shown_start);
  position_ = offset;
}

void Gate::note_loss() {
  if (!first_loss_) first_loss_ = position_;
  if (on_hole_ == Holes::refuse) throw plaintext_lost_at(position_);
}

}  // namespace arc::detail
