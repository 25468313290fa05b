#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <vector>

#include "os/processors.hpp"
#include "pipeline/thread_pool.hpp"

namespace arc::detail {
namespace {

template <class Step>
std::exception_ptr attempt(Step&& step) noexcept {
  try {
    step();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// Workers are all alike, and none waits for a particular other, so a team of any size finishes.
class Team {
 public:
  Team(Stages& stages, std::size_t slots) : stages_(stages), queue_(slots), free_(slots, true) {}

  void serve() noexcept {
    std::unique_lock lock(mutex_);
    std::size_t slot = 0;
    while (!over_) {
      if (!committing_ && committed_ < taken_ && job(committed_).worked) {
        commit_next(lock);
      } else if (!taking_ && !starved_ && !take_failed_ && taken_ - committed_ < queue_.size()) {
        slot = claim_slot(slot);
        take_and_work(slot, lock);
      } else {
        changed_.wait(lock);
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Job {
    std::size_t slot = 0;
    bool worked = false;
    std::exception_ptr failure;
  };

  Job& job(std::uint64_t turn) { return queue_[static_cast<std::size_t>(turn % queue_.size())]; }

  // A worker's last slot is still in its own cache.
  std::size_t claim_slot(std::size_t last) {
    const auto first_free = std::find(free_.begin(), free_.end(), true) - free_.begin();
    const std::size_t slot = free_[last] ? last : static_cast<std::size_t>(first_free);
    free_[slot] = false;
    return slot;
  }

  void take_and_work(std::size_t slot, Lock& lock) {
    taking_ = true;
    const std::uint64_t committed_before = committed_;
    lock.unlock();
    bool found = true;
    std::exception_ptr failure = attempt([&] { found = stages_.take(slot); });
    lock.lock();
    taking_ = false;
    if (!found) {
      free_[slot] = true;
      starved_ = committed_ == committed_before;
      if (starved_ && committed_ == taken_) end();
      return;
    }
    take_failed_ = failure != nullptr;
    const std::uint64_t turn = taken_++;
    job(turn) = {slot, false, nullptr};
    if (!failure) {
      changed_.notify_one();
      lock.unlock();
      failure = attempt([&] { stages_.work(slot); });
      lock.lock();
    }
    job(turn) = {slot, true, failure};
  }

  void commit_next(Lock& lock) {
    committing_ = true;
    Job next = job(committed_);
    lock.unlock();
    if (!next.failure) next.failure = attempt([&] { stages_.commit(next.slot); });
    if (next.failure) stages_.cancel();
    lock.lock();
    committing_ = false;
    starved_ = false;
    free_[next.slot] = true;
    ++committed_;
    failure_ = next.failure;
    if (failure_) end();
    changed_.notify_one();
  }

  void end() {
    over_ = true;
    changed_.notify_all();
  }

  Stages& stages_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> queue_;
  std::vector<bool> free_;
  std::uint64_t taken_ = 0;
  std::uint64_t committed_ = 0;
  bool taking_ = false;
  bool committing_ = false;
  bool starved_ = false;
  bool take_failed_ = false;
  bool over_ = false;
  std::exception_ptr failure_;
};

}  // namespace

unsigned team_size(unsigned wanted) {
  constexpr unsigned most_threads = 256;
  return std::min(wanted != 0 ? wanted : os::usable_processors(), most_threads);
}

void run_pipeline(Stages& stages, unsigned threads) {
  Team team(stages, slot_count(threads));
  run_on_threads(threads, [&team] { team.serve(); });
  team.rethrow_failure();
}

}  // namespace arc::detail
