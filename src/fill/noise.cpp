#include "fill/noise.hpp"

#include <atomic>

#include "base/sizes.hpp"
#include "pipeline/pipeline.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t noise_memory = 32 * MiB;
constexpr std::size_t least_noise_piece = 64 * KiB;
/// Each makes gigabytes a second. More would only shrink the pieces, unless they are asked for.
constexpr unsigned enough_noise_threads = 8;

class NoiseStages final : public Stages {
 public:
  NoiseStages(FillRun& run, std::uint64_t stream, Range range, std::size_t piece, std::size_t slots,
              const std::function<bool(Bytes)>& take)
      : run_(run), next_(range.offset), end_(end_of(range)), piece_(piece), take_(take) {
    if (run_.buffers.size() < slots) run_.buffers.resize(slots);
    while (jobs_.size() < slots) jobs_.push_back({run_.keystream(stream), 0, {}});
  }

  bool take(std::size_t slot) override {
    if (refused_ || next_ == end_) return false;
    // Pieces end on multiples of their size, so only the first can start off a block boundary.
    const std::size_t size = at_most(end_ - next_, piece_ - at_most(next_ % piece_, piece_));
    jobs_[slot].offset = next_;
    jobs_[slot].bytes = run_.buffers[slot].reserve(size);
    next_ += size;
    return true;
  }

  void work(std::size_t slot) override {
    Job& job = jobs_[slot];
    job.keystream.seek(job.offset);
    job.keystream.generate(job.bytes);
  }

  void commit(std::size_t slot) override {
    if (!refused_ && !take_(jobs_[slot].bytes)) refused_ = true;
  }

 private:
  struct Job {
    Keystream keystream;
    std::uint64_t offset;
    MutableBytes bytes;
  };

  FillRun& run_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::size_t piece_;
  const std::function<bool(Bytes)>& take_;
  std::vector<Job> jobs_;
  std::atomic<bool> refused_ = false;
};

}  // namespace

unsigned noise_threads(const FillRun& run) {
  const unsigned threads = team_size(run.context.threads);
  return run.context.threads == 0 ? std::min(threads, enough_noise_threads) : threads;
}

void pour_noise(FillRun& run, std::uint64_t stream, Range range, std::size_t piece,
                const std::function<bool(Bytes)>& take) {
  const unsigned threads = range.length <= piece ? 1 : noise_threads(run);
  const std::size_t slots = slot_count(threads);
  while (piece > least_noise_piece && piece * slots > noise_memory) piece /= 2;
  NoiseStages stages(run, stream, range, piece, slots, take);
  run_pipeline(stages, threads);
}

}  // namespace arc::detail
