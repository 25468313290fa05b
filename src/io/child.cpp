#include "io/child.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <string_view>
#include <system_error>
#include <thread>

#include "base/errors.hpp"
#include "io/unfinished.hpp"

namespace arc::detail {
namespace {

constexpr int longest_pause_ms = 64;
/// How long a command may take to tidy up before it is killed.
constexpr std::chrono::seconds grace_period{3};

const std::string& program_of(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw Error(Code::usage, "no command was given");
  return arguments.front();
}

/// While SIGCHLD is ignored, which a process can inherit, the system discards exit statuses.
void keep_exit_statuses() {
  struct sigaction action = {};
  ::sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler != SIG_IGN && (action.sa_flags & SA_NOCLDWAIT) == 0) return;
  if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  ::sigaction(SIGCHLD, &action, nullptr);
}

std::vector<char*> environment_for(const ChildOptions& options) {
  std::vector<std::string> prefixes = options.hidden_variables;
  prefixes.emplace_back("ARC_PASSPHRASE=");
  std::vector<char*> variables;
  for (const std::string& added : options.added_variables) {
    prefixes.push_back(added.substr(0, added.find('=') + 1));
    variables.push_back(const_cast<char*>(added.c_str()));
  }
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto hides = [&](const std::string& prefix) { return variable.starts_with(prefix); };
    if (std::none_of(prefixes.begin(), prefixes.end(), hides)) variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Holds all signals back from this thread.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

class Spawner {
 public:
  Spawner() {
    check(::posix_spawn_file_actions_init(&actions_));
    check(::posix_spawnattr_init(&attributes_));
    sigset_t signals;
    sigemptyset(&signals);
    check(::posix_spawnattr_setsigmask(&attributes_, &signals));
    sigfillset(&signals);
    // What nohup or a shell's & made this process ignore, its commands must ignore too.
    for (const int inherited : {SIGHUP, SIGINT, SIGQUIT}) sigdelset(&signals, inherited);
    check(::posix_spawnattr_setsigdefault(&attributes_, &signals));
    check(::posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    ::posix_spawnattr_destroy(&attributes_);
    ::posix_spawn_file_actions_destroy(&actions_);
  }

  void redirect(std::optional<int> from, int to) {
    if (from) check(::posix_spawn_file_actions_adddup2(&actions_, *from, to));
  }

  pid_t spawn(std::vector<std::string> arguments, const std::vector<char*>& environment) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    pid_t id = 0;
    const int failure = ::posix_spawnp(&id, pointers[0], &actions_, &attributes_, pointers.data(),
                                       environment.data());
    if (failure == 0) return id;
    throw Error(Code::command_failed,
                "cannot run " + arguments[0] + ": " + std::generic_category().message(failure),
                "check its name and PATH; it runs with no shell, so write a pipeline as "
                "bash -o pipefail -c '...'",
                {}, failure);
  }

 private:
  static void check(int failure) {
    if (failure != 0) throw system_failure("prepare to run a command", failure);
  }

  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

class DirectChild final : public Child {
 public:
  DirectChild(const std::vector<std::string>& arguments, const ChildOptions& options)
      : Child(program_of(arguments)) {
    keep_exit_statuses();
    Spawner spawner;
    spawner.redirect(options.input, STDIN_FILENO);
    spawner.redirect(options.output, STDOUT_FILENO);
    spawner.redirect(options.errors, STDERR_FILENO);
    for (const int descriptor : options.passed) spawner.redirect(descriptor, descriptor);
    // A signal before the command is on the list would leave it running.
    const SignalPause pause;
    id_ = spawner.spawn(arguments, environment_for(options));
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

 private:
  pid_t id_ = 0;
  std::optional<Unfinished> running_;
};

}  // namespace

void Child::await_end(const Cancellation& cancellation) {
  // waitpid cannot be cancelled.
  for (int pause = 1; !has_ended(); pause = std::min(2 * pause, longest_pause_ms)) {
    cancellation.pause(pause, name_);
  }
}

std::optional<int> Child::exit_status() const {
  if (!wait_status_ || !WIFEXITED(*wait_status_)) return std::nullopt;
  return WEXITSTATUS(*wait_status_);
}

std::string Child::outcome() const {
  if (!wait_status_) return name_ + " ended, but another part of this program took its exit status";
  if (const auto status = exit_status()) {
    return name_ + " exited with status " + std::to_string(*status);
  }
  return name_ + " was killed by signal " + std::to_string(WTERMSIG(*wait_status_));
}

std::unique_ptr<Child> start_child(const std::vector<std::string>& arguments,
                                   const ChildOptions& options) {
  return std::make_unique<DirectChild>(arguments, options);
}

}  // namespace arc::detail
