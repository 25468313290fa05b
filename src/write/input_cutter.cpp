#include "write/input_cutter.hpp"

#include "base/sizes.hpp"

namespace arc::detail {

Error input_shrank(const std::string& name) {
  return {Code::input_changed, name + " became shorter while it was being read",
          "no archive was sealed; encrypt a snapshot, or a file that nothing else is changing"};
}

void InputCutter::attach(Source& source, std::uint64_t limit) {
  source_ = &source;
  limit_ = limit;
  source_ended_ = false;
  file_ = source.random_access();
  gatherer_ = dynamic_cast<GatheringSource*>(&source);
  expected_size_.reset();
  if (file_ == nullptr) return;
  const std::uint64_t start = file_->position();
  file_size_ = std::max(start, std::min(file_->size(), end_of({start, limit})));
  expected_size_ = received() + (file_size_ - start);
}

void InputCutter::detach() {
  source_ = nullptr;
  file_ = nullptr;
  gatherer_ = nullptr;
  source_ended_ = true;
}

std::size_t InputCutter::hold(Bytes bytes) {
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(head_));
  head_ = 0;
  append(held_, bytes);
  return held_.size();
}

std::size_t InputCutter::read_source(MutableBytes out) {
  if (source_ended_ || out.empty()) return 0;
  const std::size_t count = read_fully(*source_, out.first(at_most(limit_, out.size())));
  limit_ -= count;
  source_ended_ = count < out.size();
  // Files in /sys claim a page, and hold less.
  const bool ends_early = source_ended_ && file_ != nullptr && file_->position() < file_size_;
  if (ends_early && file_->size() < file_size_) throw input_shrank(file_->name());
  return count;
}

std::size_t InputCutter::read(MutableBytes out) {
  const std::size_t count = std::min(out.size(), held_.size() - head_);
  copy_bytes(Bytes(held_).subspan(head_, count), out.data());
  head_ += count;
  return count + read_source(out.subspan(count));
}

std::optional<InputCutter::Portion> InputCutter::take(Places places) {
  std::size_t wanted = 0;
  for (const MutableBytes place : places) wanted += place.size();
  const std::size_t held = held_.size() - head_;
  if (finished_ || (source_ended_ && !closed_ && held <= wanted)) return std::nullopt;

  const bool file_has_more = file_ != nullptr && file_->position() + wanted < file_size_;
  if (file_has_more && held == 0) {
    const Portion portion{wanted, false, file_->position()};
    file_->skip(wanted);
    limit_ -= wanted;
    taken_ += wanted;
    return portion;
  }
  if (auto portion = take_to_gather(places, wanted)) return portion;

  std::size_t size = 0;
  for (const MutableBytes place : places) size += read(place);
  bool more = head_ < held_.size() || (file_has_more && size == wanted);
  if (!more) {
    std::uint8_t next = 0;
    more = hold({&next, read_source({&next, 1})}) != 0;
  }
  if (!more && !closed_) {
    for (const MutableBytes place : places)
      hold(place.first(std::min(place.size(), size - held_.size())));
    return std::nullopt;
  }
  // What was taken before has promised that more would follow.
  if (size == 0 && taken_ != 0) throw input_shrank("the input");
  finished_ = !more;
  taken_ += size;
  return Portion{size, finished_};
}

std::optional<InputCutter::Portion> InputCutter::take_to_gather(Places places, std::size_t wanted) {
  const std::size_t held = held_.size() - head_;
  if (gatherer_ == nullptr || wanted >= limit_ || held >= places.front().size()) return {};
  std::vector<MutableBytes> rest(places.begin(), places.end());
  rest.front() = rest.front().subspan(held);
  auto gather = gatherer_->take_unread(std::move(rest));
  if (!gather) return {};
  read(places.front().first(held));
  limit_ -= wanted - held;
  taken_ += wanted;
  return Portion{wanted, false, {}, std::move(gather)};
}

void InputCutter::fetch(const Portion& portion, Places places) const {
  if (portion.gather) portion.gather();
  if (!portion.unread_at) return;
  std::uint64_t offset = *portion.unread_at;
  for (const MutableBytes place : places) {
    if (file_->read_at(offset, place) != place.size()) throw input_shrank(file_->name());
    offset += place.size();
  }
}

void InputCutter::cancel() noexcept {
  if (source_ != nullptr) source_->cancel();
}

}  // namespace arc::detail
