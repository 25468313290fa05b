#include "arc/reader.hpp"
#include "read/annex_check.hpp"
#include "read/range_read.hpp"

namespace arc {

SalvageReport salvage(const Archive& archive, const Keys& keys, Sink& sink, Range range,
                      const Context& context) {
  detail::ReadSession session(archive, &keys, context);
  session.report_signature(session.signature());
  const bool whole = range == Range{};
  detail::Scope scope;
  if (!whole && session.volumes().seekable()) {
    session.warn_if_first_copy_is_damaged();
    scope = detail::SeekIndex(session).wide_scope(range.offset, detail::Locator::Care::wary);
  }
  detail::Gate gate(session.unlocked(), range, detail::Gate::Holes::fill);
  gate.deliver_to(&sink);
  const std::uint64_t start = gate.rest().offset;
  std::optional<detail::AnnexCheck> annex_check;
  if (whole && session.authorship() != nullptr) annex_check.emplace(session, gate);
  detail::Extraction extraction(session, scope, gate, {whole, true}, threads_for(range, session));
  report_progress_of(extraction, session, gate, range);
  extraction.run();

  const std::uint64_t position = gate.rest().offset;
  SalvageReport report{position - start, gate.holes(), extraction.failure()};
  const auto doubt = whole ? std::nullopt : doubt_about_end(session, gate);
  if (!report.failure) report.failure = doubt;
  if (!report.failure) gate.require_success();
  if (!report.failure && annex_check) {
    session.report_signature(annex_check->require_closing_signature());
  }
  // The gate starts no later than the largest offset that an archive can have.
  const Range unknown{std::max(position, range.offset), Range::to_end};
  if (!gate.is_through() || doubt) report.holes.push_back(unknown);
  return report;
}

}  // namespace arc
