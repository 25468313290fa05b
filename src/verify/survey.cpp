#include "verify/survey.hpp"

namespace arc::detail {

void Survey::on_data(const Record& frame) {
  DamageCollector::on_data(frame);
  const Prefix& last = frame.prefix;
  if (!last.ends_chunk() || chunks_.size() > max_chunk_files) return;
  chunks_.push_back({last.chunk, last.nonce, stored_chunk_size(last, parameters_),
                     parameters_.has_parity() ? middle_header_offset(last, parameters_) : 0});
}

const Finding* Survey::obstacle() {
  for (const Finding& finding : findings()) {
    if (finding.damage.kind != Damage::Kind::header || !finding.in_place) return &finding;
  }
  return nullptr;
}

}  // namespace arc::detail
