#include "io/threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace arc::detail {
namespace {

struct TrialThread {
  std::mutex* gate = nullptr;
  pthread_t handle{};
  pid_t task = 0;
};

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)

pid_t own_task() {
  return ::gettid();
}

/// A thread that was joined still counts against the limits for a moment.
void await_task_release(pid_t task) {
  for (int round = 0; round < 1000 && ::tgkill(::getpid(), task, 0) == 0; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

#else

pid_t own_task() {
  return 0;
}

void await_task_release(pid_t /*task*/) {}

#endif

void* wait_at_gate(void* argument) {
  auto* trial = static_cast<TrialThread*>(argument);
  trial->task = own_task();
  const std::lock_guard passage(*trial->gate);
  return nullptr;
}

}  // namespace

unsigned room_for_threads(unsigned wanted, std::size_t stack_size) {
  std::mutex gate;
  std::vector<TrialThread> trials(wanted, {&gate});
  pthread_attr_t attributes;
  if (::pthread_attr_init(&attributes) != 0) return 0;
  if (stack_size != 0) ::pthread_attr_setstacksize(&attributes, stack_size);
  unsigned started = 0;
  {
    const std::lock_guard closed(gate);
    for (TrialThread& trial : trials) {
      if (::pthread_create(&trial.handle, &attributes, wait_at_gate, &trial) != 0) break;
      ++started;
    }
  }
  ::pthread_attr_destroy(&attributes);
  trials.resize(started);
  for (const TrialThread& trial : trials) ::pthread_join(trial.handle, nullptr);
  for (const TrialThread& trial : trials) await_task_release(trial.task);
  return started;
}

long process_number() noexcept {
  return ::getpid();
}

}  // namespace arc::detail
