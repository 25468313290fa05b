#include "write/parity_sum.hpp"

namespace arc::detail {

ParitySum::ParitySum(const Parameters& parameters, Pool<Buffer>& buffers)
    : parameters_(parameters),
      buffers_(buffers),
      code_(parameters.group_data, parameters.frame_size + tag_size) {}

std::vector<FrameView> ParitySum::frames_in(const Buffer& sum) const {
  const std::size_t stride = parameters_.stride();
  std::vector<FrameView> frames;
  for (std::size_t i = 0; i < parameters_.group_parity; ++i) {
    frames.push_back({{}, sum.bytes().subspan(i * stride, stride)});
  }
  return frames;
}

void ParitySum::add(std::span<const FrameView> frames) {
  std::shared_ptr<Buffer> sum;
  if (const std::lock_guard lock(mutex_); !idle_sums_.empty()) {
    sum = std::move(idle_sums_.back());
    idle_sums_.pop_back();
  }
  const bool is_new = sum == nullptr;
  if (is_new) {
    sum = buffers_.borrow();
    sum->reserve(parameters_.group_parity * parameters_.stride());
  }
  std::vector<Shard> data;
  for (const FrameView& frame : frames) {
    data.push_back({frame.prefix.frame % parameters_.group_data, frame.shard().data()});
  }
  std::vector<Shard> parity;
  for (const FrameView& frame : frames_in(*sum)) {
    parity.push_back({static_cast<unsigned>(parity.size()), frame.shard().data()});
  }
  if (is_new) {
    code_.encode(data, parity);
  } else {
    code_.accumulate(data, parity);
  }
  const std::lock_guard lock(mutex_);
  idle_sums_.push_back(std::move(sum));
}

Bytes ParitySum::finish(const Prefix& last) {
  const Buffer& total = *idle_sums_.front();
  Prefix prefix = last;
  prefix.parity = 0;
  for (const FrameView& frame : frames_in(total)) {
    const std::ptrdiff_t offset = frame.shard().data() - total.data();
    for (const auto& other : std::span(idle_sums_).subspan(1)) {
      xor_into(frame.shard(), other->data() + offset);
    }
    encode_prefix(prefix, parameters_.id, frame.stored.data());
    set_frame_crc(frame.stored);
    ++*prefix.parity;
  }
  return total.bytes();
}

}  // namespace arc::detail
