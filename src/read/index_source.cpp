#include "read/index_source.hpp"

#include "base/memory_io.hpp"
#include "base/sticky_error.hpp"
#include "crypto/hmac.hpp"
#include "read/annex_read.hpp"

namespace arc::detail {
namespace {

class IndexSource final : public Source {
 public:
  IndexSource(ReadSession& session, SeekIndex& seeks, const SignedIndex& signed_index)
      : session_(session), signed_(signed_index), annex_(session, seeks, parser_) {
    take_piece();  // An annex that is lost shows now.
  }

  std::size_t read(MutableBytes out) override {
    while (unread_.empty() && !has_ended_) failure_.guard([this] { take_piece(); });
    return unread_.read(out);
  }

 private:
  void take_piece() {
    constexpr std::size_t full = SignedIndex::piece_size;
    if (pieces_ != 0) buffer_.erase(buffer_.begin(), buffer_.begin() + full);
    while (buffer_.size() < full && more_) more_ = annex_.run(full) && !parser_.lists_tags();
    const Bytes piece = Bytes(buffer_).first(std::min(buffer_.size(), full));
    const Authorship* const authorship = session_.authorship();
    if (authorship != nullptr && !signed_.holds(pieces_, piece)) throw authorship->altered();
    ++pieces_;
    has_ended_ = piece.size() < full;
    unread_ = SpanSource(piece);
  }

  ReadSession& session_;
  const SignedIndex& signed_;
  ByteVector buffer_;
  VectorSink sink_{buffer_};
  AnnexParser parser_{{.index = &sink_, .wants_digest = false}};
  AnnexRead annex_;
  StickyError failure_;
  SpanSource unread_;
  std::size_t pieces_ = 0;
  bool more_ = true;  ///< in the annex
  bool has_ended_ = false;
};

}  // namespace

void SignedIndex::write(Bytes index) {
  while (!index.empty()) {
    const std::size_t count = std::min(index.size(), piece_size - last_size_);
    last_piece_.add(index.first(count));
    index = index.subspan(count);
    last_size_ = (last_size_ + count) % piece_size;
    if (last_size_ != 0) break;
    full_pieces_.push_back(last_piece_.value());
    last_piece_ = {};
  }
}

bool SignedIndex::holds(std::size_t number, Bytes piece) const {
  return sha256(piece) ==
         (number < full_pieces_.size() ? full_pieces_[number] : last_piece_.value());
}

std::unique_ptr<Source> open_index(ReadSession& session, SeekIndex& seeks,
                                   const SignedIndex& signed_index) {
  if (!session.parameters().annex.contains(annex_index)) return nullptr;
  return std::make_unique<IndexSource>(session, seeks, signed_index);
}

}  // namespace arc::detail
