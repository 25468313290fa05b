#include "volume/lookahead.hpp"

#include "arc/error.hpp"
#include "base/sizes.hpp"
#include "io/file.hpp"

namespace arc::detail {

static constexpr std::size_t lookahead_page = 256 * KiB;

void Lookahead::require_unclaimed() const {
  if (claimed_) throw Error(Code::usage, "an archive that cannot seek can be read only once");
}

std::size_t Lookahead::read_at(std::uint64_t offset, MutableBytes out) const {
  require_unclaimed();
  const std::uint64_t end = offset + out.size();
  while (kept_ < end && !ended_) {
    if (kept_ % lookahead_page == 0) pages_.emplace_back();
    ByteVector& page = pages_.back();
    const std::size_t had = page.size();
    const std::size_t wanted = at_most(end - kept_, lookahead_page - had);
    page.resize(had + wanted);
    const std::size_t got = read_fully(*stream_, MutableBytes(page).subspan(had));
    page.resize(had + got);
    kept_ += got;
    ended_ = got < wanted;
  }
  std::size_t done = 0;
  for (std::uint64_t at = offset; at < std::min(end, kept_); at = offset + done) {
    const Bytes rest = Bytes(pages_[static_cast<std::size_t>(at / lookahead_page)])
                           .subspan(static_cast<std::size_t>(at % lookahead_page));
    const std::size_t count = std::min(rest.size(), out.size() - done);
    copy_bytes(rest.first(count), &out[done]);
    done += count;
  }
  return done;
}

void Lookahead::claim() {
  require_unclaimed();
  claimed_ = true;
}

std::size_t Lookahead::read(MutableBytes out) {
  while (!pages_.empty() && replayed_ == pages_.front().size()) {
    pages_.pop_front();
    replayed_ = 0;
  }
  if (pages_.empty()) return ended_ ? 0 : stream_->read(out);
  const std::size_t count = std::min(out.size(), pages_.front().size() - replayed_);
  copy_bytes(Bytes(pages_.front()).subspan(replayed_, count), out.data());
  replayed_ += count;
  return count;
}

}  // namespace arc::detail
