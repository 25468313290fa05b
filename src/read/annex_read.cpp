#include "read/annex_read.hpp"

namespace arc::detail {
namespace {

Error unusable_annex(const ReadSession& session, Code code, const std::string& state) {
  const Parameters& p = session.parameters();
  const std::string contents = p.annex.contains(annex_index) ? "index" : "closing signature";
  return {code,
          session.volumes().name() + ": the annex, which holds the " + contents + ", is " + state};
}

// Only the first annex chunk can start by naming its own link: that was drawn after the index was
// made.
bool starts_annex(ReadSession& session, SeekIndex& seeks, std::uint32_t chunk) {
  Gate gate(session.unlocked(), {chunk * session.parameters().chunk_size, summary_record_size},
            Gate::Holes::refuse, Gate::Content::annex);
  Nonce link{};
  gate.witness = [&](const OpenedFrame& frame) {
    if (frame.prefix().chunk == chunk) link = frame.prefix().link;
  };
  AnnexParser parser({});
  gate.deliver_to(parser);
  RangeRead(session, seeks, gate, false).run();
  gate.require_success();
  const auto& summary = parser.summary();
  return summary && summary->chunks == chunk && summary->last_nonce == link;
}

std::uint32_t first_annex_chunk(ReadSession& session, SeekIndex& seeks) {
  const auto last = Locator(session.volumes(), session.parameters()).last_frame();
  if (!last || !last->prefix.annex) throw unusable_annex(session, Code::truncated, "missing");
  for (std::uint32_t chunk = last->prefix.chunk; chunk != 0; --chunk) {
    if (starts_annex(session, seeks, chunk)) return chunk;
  }
  throw unusable_annex(session, Code::damaged, "malformed");
}

}  // namespace

AnnexRead::AnnexRead(ReadSession& session, SeekIndex& seeks, AnnexParser& parser)
    : session_(session),
      parser_(parser),
      gate_(session.unlocked(),
            {first_annex_chunk(session, seeks) * session.parameters().chunk_size, Range::to_end},
            Gate::Holes::refuse, Gate::Content::annex),
      work_(session, seeks, gate_, false) {
  gate_.deliver_to(parser);
}

bool AnnexRead::run(std::uint64_t pause_after) {
  if (work_.run(pause_after)) return true;
  gate_.require_success();
  if (!parser_.is_whole()) throw unusable_annex(session_, Code::damaged, "malformed");
  return false;
}

}  // namespace arc::detail
