#include "fill/side_by_side.hpp"

#include <atomic>

#include "base/sizes.hpp"
#include "fill/noise.hpp"
#include "pipeline/pipeline.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t side_by_side_job = 2 * MiB;
/// Small enough to be still in the processor's cache when it is written.
constexpr std::size_t side_by_side_piece = 128 * KiB;

/// Each slot has a file of its own.
class PouringStages final : public Stages {
 public:
  PouringStages(FillRun& run, const Space& space, std::span<NoiseFile> files)
      : space_(space), files_(files), allowance_(run.allowance()), jobs_(files.size()) {}

  bool take(std::size_t slot) override {
    if (refused_ || allowance_ < side_by_side_job || tight_ ||
        files_[slot].end() + side_by_side_job > size_limit_) {
      return false;
    }
    allowance_ -= side_by_side_job;
    return true;
  }

  void work(std::size_t slot) override {
    Job& job = jobs_[slot];
    job.ahead = files_[slot].write_ahead(side_by_side_job, job.memory.reserve(side_by_side_piece));
  }

  void commit(std::size_t slot) override {
    if (!files_[slot].accept(jobs_[slot].ahead)) refused_ = true;
    tight_ = room_is_tight();
  }

 private:
  struct Job {
    Buffer memory;
    os::Transfer ahead;
  };

  /// The jobs under way may not have taken their room yet.
  bool room_is_tight() const { return space_.room() < 2 * files_.size() * side_by_side_job; }

  const Space& space_;
  std::span<NoiseFile> files_;
  std::uint64_t allowance_;
  std::uint64_t size_limit_ = os::file_size_limit();
  std::vector<Job> jobs_;
  std::atomic<bool> refused_ = false;
  std::atomic<bool> tight_ = room_is_tight();
};

class ClosingStages final : public Stages {
 public:
  ClosingStages(std::vector<NoiseFile> files, std::size_t slots)
      : files_(std::move(files)), slots_(slots) {}

  bool take(std::size_t slot) override {
    if (files_.empty()) return false;
    slots_[slot] = std::move(files_.back());
    files_.pop_back();
    return true;
  }
  void work(std::size_t slot) override { slots_[slot].reset(); }
  void commit(std::size_t /*slot*/) override {}

 private:
  std::vector<NoiseFile> files_;
  std::vector<std::optional<NoiseFile>> slots_;
};

}  // namespace

std::size_t files_side_by_side(const FillRun& run) {
  const unsigned threads = noise_threads(run);
  return threads == 1 ? 0 : slot_count(threads);
}

void pour_side_by_side(FillRun& run, Space& space, std::span<NoiseFile> files) {
  static_assert(slot_count(2) == 4);
  const Stopwatch watch;
  PouringStages stages(run, space, files);
  run_pipeline(stages, static_cast<unsigned>(files.size() / 2));
  run.count_writing_time(watch);
}

void close_side_by_side(const FillRun& run, std::vector<NoiseFile> files) {
  const unsigned threads = noise_threads(run);
  ClosingStages stages(std::move(files), slot_count(threads));
  run_pipeline(stages, threads);
}

}  // namespace arc::detail
