#include "read/annex_read.hpp"

namespace arc::detail {
namespace {

Error unusable_annex(const ReadSession& session, Code code, const std::string& state) {
  const Parameters& p = session.parameters();
  const std::string contents = p.annex.contains(annex_index) ? "index" : "closing signature";
  return {code,
          session.volumes().name() + ": the annex, which holds the " + contents + ", is " + state};
}

struct NotTheFirstChunk : std::exception {};

}  // namespace

AnnexRead::AnnexRead(ReadSession& session, SeekIndex& seeks, AnnexParser& parser)
    : session_(session), seeks_(&seeks), parser_(parser) {
  const auto find_last = [&] {
    return Locator(seeks_->session().volumes(), session.parameters()).last_frame();
  };
  auto last = find_last();
  if (!last || !last->prefix.annex) {
    const Error missing = unusable_annex(session, Code::truncated, "missing");
    seeks_ = seeks.with_spares(missing.what());
    if (seeks_ != nullptr) last = find_last();
    if (!last || !last->prefix.annex) throw Error(missing);
  }
  start_at(last->prefix.chunk);
}

bool AnnexRead::run(std::uint64_t pause_after) {
  for (;;) {
    try {
      if (work_.value().run(pause_after)) return true;
      break;
    } catch (const NotTheFirstChunk&) {
      start_at(chunk_ - 1);
    }
  }
  gate_.value().require_success();
  if (!parser_.is_whole()) throw unusable_annex(session_, Code::damaged, "malformed");
  return false;
}

void AnnexRead::start_at(std::uint32_t chunk) {
  if (chunk == 0) throw unusable_annex(session_, Code::damaged, "malformed");
  chunk_ = chunk;
  work_.reset();
  const Range rest{chunk * session_.parameters().chunk_size, Range::to_end};
  Gate& gate = gate_.emplace(session_.unlocked(), rest, Gate::Holes::refuse, Gate::Content::annex);
  gate.witness = [this](const OpenedFrame& frame) {
    if (frame.prefix().chunk == chunk_) link_ = frame.prefix().link;
  };
  gate.deliver_to([this](const Released& piece) { take(piece); });
  work_.emplace(seeks_->session(), *seeks_, gate, false);
}

// Only the first annex chunk can start by naming its own link: that was drawn after the index was
// made. No frame or block is too short to hold that record, but the last.
void AnnexRead::take(const Released& piece) {
  const Bytes bytes = piece.from(piece.offset());
  if (!has_begun_) {
    AnnexParser start({});
    start.write(bytes.first(std::min(bytes.size(), summary_record_size)));
    const auto& summary = start.summary();
    if (!summary || summary->chunks != chunk_ || summary->last_nonce != link_) {
      throw NotTheFirstChunk();
    }
    has_begun_ = true;
  }
  parser_.write(bytes);
}

}  // namespace arc::detail
