#include "read/index_source.hpp"

#include "base/memory_io.hpp"
#include "base/sticky_error.hpp"
#include "format/annex.hpp"
#include "read/range_read.hpp"

namespace arc::detail {
namespace {

Error unusable_annex(const ReadSession& session, Code code, const std::string& state) {
  return {code, session.volumes().name() + ": the annex, which holds the index, is " + state};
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
  gate.deliver_to(&parser);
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

class IndexSource final : public Source {
 public:
  IndexSource(ReadSession& session, SeekIndex& seeks)
      : session_(session),
        gate_(session.unlocked(),
              {first_annex_chunk(session, seeks) * session.parameters().chunk_size, Range::to_end},
              Gate::Holes::refuse, Gate::Content::annex),
        work_(session, seeks, gate_, false) {
    gate_.deliver_to(&parser_);
  }

  std::size_t read(MutableBytes out) override {
    while (unread_.empty() && more_) failure_.guard([this] { refill(); });
    return unread_.read(out);
  }

 private:
  void refill() {
    buffer_.clear();
    if (!work_.run(MiB)) {
      gate_.require_success();
      if (!parser_.is_whole()) throw unusable_annex(session_, Code::damaged, "malformed");
      more_ = false;
    }
    unread_ = SpanSource(buffer_);
  }

  ReadSession& session_;
  ByteVector buffer_;
  VectorSink sink_{buffer_};
  AnnexParser parser_{{.index = &sink_, .wants_digest = false}};
  Gate gate_;
  RangeRead work_;
  StickyError failure_;
  SpanSource unread_;
  bool more_ = true;
};

}  // namespace

std::unique_ptr<Source> open_index(ReadSession& session, SeekIndex& seeks) {
  if (!session.parameters().annex.contains(annex_index)) return nullptr;
  return std::make_unique<IndexSource>(session, seeks);
}

}  // namespace arc::detail
