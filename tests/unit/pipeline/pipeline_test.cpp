#include "pipeline/pipeline.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "catch.hpp"

namespace arc::detail {
namespace {

enum class Step { none, take, work, commit };

/// Counts to `total`. It may throw in one step of one job, and may let only one job run at a time.
struct Counting : Stages {
  explicit Counting(unsigned threads) : slots(slot_count(threads)) {}

  bool take(std::size_t slot) override {
    if (next == total || (one_at_a_time && next > done)) return false;
    fail_if(Step::take, next);
    slots.at(slot) = next++;
    return true;
  }
  void work(std::size_t slot) override {
    if (slots[slot] % 7 == 0) std::this_thread::yield();
    fail_if(Step::work, slots[slot]);
  }
  void commit(std::size_t slot) override {
    fail_if(Step::commit, slots[slot]);
    committed.push_back(slots[slot]);
    ++done;
  }
  void fail_if(Step step, int job) const {
    if (step == failing_step && job >= 500) throw std::runtime_error(std::to_string(job));
  }

  std::vector<int> slots;
  std::vector<int> committed;
  int total = 1000;
  int next = 0;
  std::atomic<int> done = 0;
  bool one_at_a_time = false;
  Step failing_step = Step::none;
};

std::vector<int> counting_to(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

TEST_CASE("jobs are committed in order, also those that an earlier commit gives rise to") {
  const unsigned threads = team_size(GENERATE(1, 2, 7));
  Counting stages(threads);
  stages.total = GENERATE(0, 1, 1000);
  stages.one_at_a_time = GENERATE(false, true);
  run_pipeline(stages, threads);
  CHECK(stages.committed == counting_to(stages.total));
}

TEST_CASE("the earliest failure is thrown, after every job before it and none after") {
  const unsigned threads = team_size(GENERATE(1, 2, 7));
  Counting stages(threads);
  stages.failing_step = GENERATE(Step::take, Step::work, Step::commit);
  std::string thrown;
  try {
    run_pipeline(stages, threads);
  } catch (const std::runtime_error& error) {
    thrown = error.what();
  }
  CHECK(thrown == "500");
  CHECK(stages.committed == counting_to(500));
}

TEST_CASE("a failure wakes a worker that is waiting for input") {
  struct Stalling : Stages {
    bool take(std::size_t /*slot*/) override {
      std::unique_lock lock(mutex);
      if (takes++ == 0) return true;
      changed.notify_all();
      changed.wait(lock, [&] { return cancelled; });
      return false;
    }
    void work(std::size_t /*slot*/) override {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return takes == 2; });
      throw std::runtime_error("failed");
    }
    void commit(std::size_t /*slot*/) override {}
    void cancel() noexcept override {
      const std::lock_guard lock(mutex);
      cancelled = true;
      changed.notify_all();
    }
    std::mutex mutex;
    std::condition_variable changed;
    int takes = 0;
    bool cancelled = false;
  } stages;
  CHECK_THROWS_AS(run_pipeline(stages, 2), std::runtime_error);
  CHECK(stages.cancelled);
}

}  // namespace arc::detail
