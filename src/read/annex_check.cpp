#include "read/annex_check.hpp"

#include "read/closing_signature.hpp"

namespace arc::detail {

AnnexCheck::AnnexCheck(ReadSession& session, Gate& data) : session_(session), data_(data) {
  data.witness = [this](const OpenedFrame& frame) { add(frame); };
}

void AnnexCheck::add(const OpenedFrame& frame) {
  if (!frame.prefix().annex) {
    last_data_ = frame.prefix();
    return tags_.add(last_data_.chunk, frame.tag());
  }
  if (broken_) return;
  if (!annex_) {
    const Parameters& p = session_.parameters();
    const Range range{(std::uint64_t{last_data_.chunk} + 1) * p.chunk_size, Range::to_end};
    annex_.emplace(session_.unlocked(), range, Gate::Holes::refuse, Gate::Content::annex);
    annex_->deliver_to(parser_);
    blocks_.emplace(*annex_, p, [this](std::uint32_t /*chunk*/) { broken_ = true; });
  }
  try {
    annex_->pass(frame);
  } catch (const Error&) {
    broken_ = true;
  }
}

bool AnnexCheck::annex_is_sound() const {
  const auto size = data_.size();
  return size && annex_ && !broken_ && annex_->is_through() && parser_.is_whole() &&
         (!parser_.lists_tags() || listed_tags_ == tags_) &&
         parser_.summary() ==
             DataSummary{std::uint64_t{last_data_.chunk} + 1, *size, last_data_.nonce};
}

Signature AnnexCheck::require_closing_signature() const {
  data_.require_success();
  if (parser_.is_whole() && parser_.lists_tags() && listed_tags_ != tags_) {
    throw session_.authorship()->altered();
  }
  if (!annex_is_sound()) throw lost_closing_signature(session_);
  return check_closing_signature(session_, parser_, tags_.value());
}

}  // namespace arc::detail
