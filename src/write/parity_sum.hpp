#pragma once

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "frame/seal.hpp"
#include "parity/reed_solomon.hpp"

namespace arc::detail {

/// The parity of one group, summed while its frames are still in the cache. Threads that add at the
/// same time use separate sums, so the memory needed depends on the threads, not on the group.
class ParitySum {
 public:
  ParitySum(const Parameters& parameters, Pool<Buffer>& buffers);

  /// Takes sealed frames of the group, in any order and from any thread.
  void add(std::span<const FrameView> frames);
  /// The stored parity frames, once all have been added. `last` is the group's last data frame.
  Bytes finish(const Prefix& last);

 private:
  std::vector<FrameView> frames_in(const Buffer& sum) const;

  const Parameters& parameters_;
  Pool<Buffer>& buffers_;
  ReedSolomon code_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Buffer>> idle_sums_;
};

}  // namespace arc::detail
