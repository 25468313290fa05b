#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <mutex>

namespace arc::detail {

/// Runs work in the background, and lets its owner wait for it. The C interface has one of its own,
/// whose waiting runs the caller's callbacks and can be interrupted.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  /// The work must not throw, and must own all that it uses but the scheduler.
  virtual void start(std::function<void()> work) = 0;
  virtual void wait_until(const std::function<bool()>& is_done) = 0;
  /// Has `wait_until` ask again. No lock that `is_done` takes may be held.
  virtual void wake() = 0;
  /// Whether the owner's own thread may wait for storage.
  virtual bool may_block() const { return true; }
};

/// Does work that reads storage, on this thread if it may block. The work must own all that it
/// uses.
template <class Work>
auto result_of(Scheduler& scheduler, Work work) {
  if (scheduler.may_block()) return work();
  auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  auto result = task->get_future();
  scheduler.start([task, &scheduler] {
    (*task)();
    scheduler.wake();
  });
  scheduler.wait_until(
      [&] { return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  return result.get();
}

/// Gives each piece of work a thread, and waits for them all when it ends.
class ThreadScheduler final : public Scheduler {
 public:
  void start(std::function<void()> work) override {
    threads_.remove_if([](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    threads_.push_back(std::async(std::launch::async, std::move(work)));
  }

  void wait_until(const std::function<bool()>& is_done) override {
    std::unique_lock lock(mutex_);
    woken_.wait(lock, is_done);
  }

  void wake() override {
    const std::lock_guard lock(mutex_);
    woken_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable woken_;
  std::list<std::future<void>> threads_;
};

}  // namespace arc::detail
