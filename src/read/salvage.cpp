#include "arc/reader.hpp"
#include "read/opened_archive.hpp"
#include "volume/output_guard.hpp"

namespace arc {

SalvageReport salvage(const Archive& archive, const Keys& keys, Sink& sink, Range range,
                      const Context& context) {
  detail::OpenedArchive opened(archive, keys, context);
  refuse_output_over(opened.session().volumes(), sink);
  detail::SeekIndex* const healed = opened.seeks().with_spares({});
  detail::SeekIndex& seeks = healed != nullptr ? *healed : opened.seeks();
  detail::ReadSession& session = seeks.session();
  detail::Delivery delivery(opened, range, detail::Gate::Holes::fill);
  detail::Gate& gate = delivery.gate();
  gate.deliver_to(sink);
  const Range scanned = gate.rest();
  const bool whole = scanned == Range{};
  detail::Scope scope;
  if (!whole && opened.can_seek()) {
    session.warn_if_first_copy_is_damaged();
    scope = seeks.wide_scope(range.offset, detail::Locator::Care::wary);
  }
  detail::Extraction extraction(session, scope, gate, {whole, true}, threads_for(scanned, session));
  report_progress_of(extraction, session, gate, scanned);
  extraction.run();

  const std::uint64_t end = std::clamp(gate.rest().offset, range.offset, detail::end_of(range));
  SalvageReport report{end - range.offset, gate.holes(), extraction.failure()};
  const auto doubt = whole ? std::nullopt : doubt_about_end(session, gate);
  if (!report.failure) report.failure = doubt;
  if (!report.failure) delivery.conclude();
  if (report.failure && opened.awaits_verdict()) {
    throw Error(report.failure->code(),
                std::string(report.failure->what()) + ", so its signature cannot be checked",
                "store the archive in a file, and salvage that");
  }
  if (!gate.is_through() || doubt) report.holes.push_back({end, Range::to_end});
  return report;
}

}  // namespace arc
