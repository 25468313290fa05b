#include "pipeline/crew.hpp"

#ifdef _OPENMP

#include <algorithm>
#include <cctype>
#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>
#include <thread>

#include "io/affinity.hpp"
#include "io/threads.hpp"

namespace arc::detail {
namespace {

/// OMP_STACKSIZE in bytes, or 0.
std::size_t openmp_stack_size() {
  const char* text = std::getenv("OMP_STACKSIZE");
  if (text == nullptr) return 0;
  char* unit = nullptr;
  const std::size_t number = std::strtoul(text, &unit, 10);
  while (*unit == ' ') ++unit;
  const std::size_t power = std::string_view("bkmg").find(
      static_cast<char>(std::tolower(static_cast<unsigned char>(*unit))));
  return number << (10 * (power == std::string_view::npos ? 1 : power));
}

/// OpenMP ends the process if it cannot start a thread, so it is asked only for what can be had.
/// Near a limit, half of the room is left for commands and for data. The leader, who counts as a
/// member, must be the one to ask: its first allocation can take the address space of many stacks.
unsigned affordable_members(unsigned wanted) noexcept try {
  constexpr unsigned spare = 4;
  if (wanted == 1) return 1;
  const unsigned room = 1 + room_for_threads(wanted - 1 + spare, openmp_stack_size());
  return room == wanted + spare ? wanted : std::min(wanted, room / 2);
} catch (const std::bad_alloc&) {
  return 0;
}

bool& is_serving_in_crew() {
  thread_local bool serving = false;
  return serving;
}

/// An OpenMP team that sleeps between tasks, where OpenMP's own idle threads would spin. Its leader
/// is a new thread, because OpenMP pins a leader, and hangs one that has been through a fork.
class Crew {
 public:
  explicit Crew(unsigned wanted) : wanted_(wanted) {
    const Unpinned unpinned;
    affinity_ = Affinity::of_this_thread();
    try {
      leader_ = std::thread([this] { lead(); });
    } catch (const std::system_error&) {
      return;
    }
    // Nothing else of ours may take the room until OpenMP has.
    std::unique_lock lock(mutex_);
    left_.wait(lock, [this] { return assembled_; });
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      disbanded_ = true;
    }
    called_.notify_all();
    if (leader_.joinable()) leader_.join();
  }

  unsigned wanted() const { return wanted_; }
  bool was_left_behind_by_fork() const { return process_ != process_number(); }

  void run(unsigned members, const std::function<void()>& task) {
    std::unique_lock lock(mutex_);
    task_ = &task;
    vacancies_ = members;
    lock.unlock();
    called_.notify_all();
    is_serving_in_crew() = true;
    task();
    is_serving_in_crew() = false;
    lock.lock();
    vacancies_ = 0;
    left_.wait(lock, [this] { return busy_ == 0; });
  }

 private:
  void lead() noexcept {
    if (const unsigned members = affordable_members(wanted_); members > 0) {
#pragma omp parallel num_threads(members)
      serve();
    }
    const std::lock_guard lock(mutex_);
    assembled_ = true;
    left_.notify_one();
  }

  void serve() noexcept {
    affinity_.give_to_this_thread();
    is_serving_in_crew() = true;
    std::unique_lock lock(mutex_);
    assembled_ = true;
    for (;;) {
      if (busy_ == 0) left_.notify_one();
      called_.wait(lock, [this] { return disbanded_ || vacancies_ > 0; });
      if (disbanded_) return;
      --vacancies_;
      ++busy_;
      const std::function<void()>& task = *task_;
      lock.unlock();
      task();
      lock.lock();
      vacancies_ = 0;
      --busy_;
    }
  }

  unsigned wanted_;
  long process_ = process_number();
  Affinity affinity_;
  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable left_;
  const std::function<void()>* task_ = nullptr;
  unsigned vacancies_ = 0;
  unsigned busy_ = 0;
  bool assembled_ = false;
  bool disbanded_ = false;
  std::thread leader_;
};

/// Threads that are not there cannot be joined, and their locks may be held.
struct DisbandUnlessAbsent {
  void operator()(Crew* crew) const {
    if (!crew->was_left_behind_by_fork() && !is_serving_in_crew()) delete crew;
  }
};

}  // namespace

void run_with_crew(unsigned threads, const std::function<void()>& task) {
  if (threads <= 1 || is_serving_in_crew()) return task();
  thread_local std::unique_ptr<Crew, DisbandUnlessAbsent> crew;
  if (!crew || crew->was_left_behind_by_fork() || crew->wanted() < threads - 1) {
    crew.reset();
    crew.reset(new Crew(threads - 1));
  }
  crew->run(threads - 1, task);
}

}  // namespace arc::detail

#else

void arc::detail::run_with_crew(unsigned /*threads*/, const std::function<void()>& task) {
  task();
}

#endif
