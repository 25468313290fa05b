#include "io/child.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "io/affinity.hpp"
#include "io/kept_child.hpp"
#include "os/posix/unfinished.hpp"

namespace arc::detail {
namespace {

constexpr int longest_pause_ms = 64;

/// The system discards them while SIGCHLD is ignored, and a handler may take them.
bool exit_statuses_are_at_risk() {
  struct sigaction action = {};
  ::sigaction(SIGCHLD, nullptr, &action);
  return action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT) != 0;
}

class DirectChild final : public Child {
 public:
  explicit DirectChild(const Launch& launch) : Child(launch.name()) {
    const Unpinned unpinned;
    // A signal before the command is on the list would leave it running.
    const SignalPause pause;
    if (const int failure = launch.start(id_); failure != 0) throw launch.failure(failure);
    running_.emplace(id_);
  }

  ~DirectChild() override {
    if (has_ended()) return;
    ::kill(id_, SIGTERM);
    const auto deadline = std::chrono::steady_clock::now() + grace_period;
    for (int pause = 1; !has_ended(); pause = std::min(2 * pause, longest_pause_ms)) {
      if (std::chrono::steady_clock::now() > deadline) ::kill(id_, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    }
  }

  bool has_ended() noexcept override {
    if (!running_) return true;
    int status = 0;
    const pid_t ended = uninterrupted([&] { return ::waitpid(id_, &status, WNOHANG); });
    if (ended == 0) return false;
    running_.reset();
    if (ended > 0) record_end(status);
    return true;
  }

  void await_end(const Cancellation& cancellation) override {
    // waitpid cannot be cancelled.
    for (int pause = 1; !has_ended(); pause = std::min(2 * pause, longest_pause_ms)) {
      cancellation.pause(pause, name());
    }
  }

 private:
  pid_t id_ = 0;
  std::optional<Unfinished> running_;
};

}  // namespace

std::optional<int> Child::exit_status() const {
  if (!wait_status_ || !WIFEXITED(*wait_status_)) return std::nullopt;
  return WEXITSTATUS(*wait_status_);
}

std::string Child::outcome() const {
  if (!wait_status_) return "the exit status of " + name_ + " is lost";
  if (const auto status = exit_status()) {
    return name_ + " exited with status " + std::to_string(*status);
  }
  return name_ + " was killed by signal " + std::to_string(WTERMSIG(*wait_status_));
}

std::unique_ptr<Child> start_child(const std::vector<std::string>& arguments,
                                   const ChildOptions& options) {
  // A keeper has a SIGCHLD of its own, but costs a fork, which is slow in a large program.
  if (exit_statuses_are_at_risk()) return std::make_unique<KeptChild>(arguments, options);
  return std::make_unique<DirectChild>(Launch(arguments, options));
}

}  // namespace arc::detail
