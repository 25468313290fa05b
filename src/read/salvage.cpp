#include "arc/reader.hpp"
#include "read/range_read.hpp"

namespace arc {

SalvageReport salvage(const Archive& archive, const Keys& keys, Sink& sink, Range range,
                      const Context& context) {
  detail::ReadSession session(archive, &keys, context);
  const bool whole = range == Range{};
  if (!whole) session.require_true_chunk_size();
  detail::Scope scope;
  if (!whole && session.volumes().seekable()) {
    session.warn_if_first_copy_is_damaged();
    scope = detail::SeekIndex(session).wide_scope(range.offset);
  }
  detail::Extraction extraction(session, scope, {range, whole, true}, threads_for(range, session));
  report_progress_of(extraction, session, range);
  extraction.run(sink);

  const std::uint64_t position = extraction.delivery().position();
  SalvageReport report{position - range.offset, extraction.delivery().holes(),
                       extraction.failure()};
  const auto size = extraction.archive_size();
  const auto doubt = !whole && size && detail::end_of(range) > *size
                         ? session.files_after(session.parameters().last_chunk_of(*size))
                         : std::nullopt;
  if (!report.failure) report.failure = doubt;
  if (!extraction.is_satisfied() || doubt) report.holes.push_back({position, Range::to_end});
  return report;
}

}  // namespace arc
