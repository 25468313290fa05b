#include "io/growing_list.hpp"

#include "arc/error.hpp"
#include "base/sizes.hpp"

namespace arc::detail {

void GrowingList::add(Bytes bytes) {
  constexpr std::size_t most_in_memory = 4 * MiB;
  if (latest_.size() + bytes.size() > most_in_memory) {
    if (!file_) file_ = std::make_unique<os::ScratchFile>();
    file_->write(latest_);
    spilled_ += latest_.size();
    latest_.clear();
  }
  append(latest_, bytes);
}

void GrowingList::read_at(std::uint64_t offset, MutableBytes out) const {
  if (end_of({offset, out.size()}) > size()) throw std::logic_error("read past the list's end");
  const std::size_t spilled = at_most(spilled_ - std::min(offset, spilled_), out.size());
  if (file_ && spilled != 0 && file_->read_at(offset, out.first(spilled)) != spilled) {
    throw Error(Code::io, "a temporary file has lost its contents");
  }
  if (spilled == out.size()) return;
  const auto start = static_cast<std::size_t>(offset + spilled - spilled_);
  copy_bytes(Bytes(latest_).subspan(start, out.size() - spilled), &out[spilled]);
}

}  // namespace arc::detail
