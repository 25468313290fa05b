#include "os/posix/keeper.hpp"

#include <poll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "os/posix/process_calls.hpp"

namespace arc::os {
namespace {

constexpr int keeper_line = STDIN_FILENO;
constexpr int keeper_feed = STDOUT_FILENO;
/// When the host is gone nobody waits, so there is time to remove a snapshot or restart a service.
constexpr std::chrono::seconds unhurried_grace_period{10};

volatile std::sig_atomic_t& keeper_was_terminated() {
  static volatile std::sig_atomic_t flag = 0;
  return flag;
}

void wake_keeper(int signal) {
  if (signal == SIGTERM) keeper_was_terminated() = 1;
}

void report_to_host(int report) {
  ::send(keeper_line, &report, sizeof report, MSG_NOSIGNAL);
}

class Keeper {
 public:
  Keeper(const std::string& name, pid_t command, bool feeds)
      : name_(name), command_(command), feeds_(feeds), holds_feed_(feeds) {}

  void run() {
    std::optional<KeeperOrder> order;
    while ((order = await_order()) == KeeperOrder::end_input) {
      ::close(keeper_feed);
      holds_feed_ = false;
    }
    if (order == KeeperOrder::release) return;
    if (!feeds_) {
      signal_family(SIGTERM);
      signal_family(SIGCONT);
      const auto patience = order ? grace_period : unhurried_grace_period;
      if (comes_true_within(patience, [&] { return !signal_family(0); })) return;
    }
    // In `gunzip | psql`, the death of gunzip would be the end of psql's input. So nobody dies
    // until nobody runs.
    if (freeze_family() || !holds_feed_) {
      comes_true_within(grace_period, [&] { return !signal_family(SIGKILL); });
    } else {
      signal_family(SIGCONT);
    }
    if (holds_feed_) outlast_readers();
  }

 private:
  /// Nothing if the host is gone.
  std::optional<KeeperOrder> await_order() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int signal : {SIGCHLD, SIGTERM}) sigdelset(&blocked, signal);
    for (reap(); keeper_was_terminated() == 0; reap()) {
      fd_set readable;
      FD_ZERO(&readable);
      FD_SET(keeper_line, &readable);
      if (::pselect(keeper_line + 1, &readable, nullptr, nullptr, nullptr, &blocked) <= 0) continue;
      KeeperOrder order{};
      if (::read(keeper_line, &order, sizeof order) <= 0) break;
      return order;
    }
    return std::nullopt;
  }

  void reap() {
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != command_ || command_ended_) continue;
      command_ended_ = true;
      report_to_host(status);
    }
  }

  /// All that the command started, parents first. A producer's daemons are left out: one may be the
  /// database that it stopped for the backup, and has started again.
  std::vector<ProcessStatus> family() const {
    const std::vector<ProcessStatus> all = list_processes();
    std::vector<ProcessStatus> members;
    const pid_t self = ::getpid();
    const pid_t session = ::getsid(0);
    std::copy_if(all.begin(), all.end(), std::back_inserter(members), [&](const auto& process) {
      return process.parent == self &&
             (feeds_ || process.id == command_ || process.session == session);
    });
    for (std::size_t next = 0; next < members.size() && members.size() <= all.size(); ++next) {
      const pid_t parent = members[next].id;
      std::copy_if(all.begin(), all.end(), std::back_inserter(members),
                   [&](const auto& process) { return process.parent == parent; });
    }
    return members;
  }

  /// Returns whether anyone was left to take the signal.
  bool signal_family(int signal) {
    reap();
    std::vector<ProcessStatus> members = family();
    // If a parent died before its stopped child, the system might hang up the host's whole group.
    if (signal == SIGKILL) std::reverse(members.begin(), members.end());
    bool reached = false;
    for (const ProcessStatus& member : members) reached |= ::kill(member.id, signal) == 0;
    if (!members.empty() || can_list_processes()) return reached;
    return ::kill(-command_, signal) == 0 || (!command_ended_ && ::kill(command_, signal) == 0);
  }

  /// False if some of it may not be signalled.
  bool freeze_family() {
    signal_family(SIGSTOP);
    bool refused = false;
    comes_true_within(grace_period, [&] {
      bool frozen = true;
      for (const ProcessStatus& member : family()) {
        if (!member.runs) continue;
        if (::kill(member.id, SIGSTOP) == 0) {
          frozen = false;
        } else if (errno == EPERM) {
          refused = true;
        }
      }
      return frozen;
    });
    return !refused;
  }

  /// What runs as another user cannot be killed. Better that it waits than that it sees an end.
  void outlast_readers() const {
    pollfd no_reader{keeper_feed, 0, 0};
    if (::poll(&no_reader, 1, 1000) != 0) return;
    const std::string notice = "arc: cannot stop all that " + name_ +
                               " started; its input is incomplete, and stays open until you do\n";
    [[maybe_unused]] const ssize_t count = ::write(STDERR_FILENO, notice.data(), notice.size());
    ::close(keeper_line);
    ::close(STDERR_FILENO);
    if (::fork() <= 0) ::poll(&no_reader, 1, -1);
  }

  const std::string& name_;
  pid_t command_;
  bool feeds_;
  bool holds_feed_;
  bool command_ended_ = false;
};

}  // namespace

void become_keeper(const Spawn& spawn, int line, std::optional<int> feed) noexcept {
  struct sigaction action = {};
  action.sa_handler = wake_keeper;
  for (const int signal : {SIGCHLD, SIGTERM}) ::sigaction(signal, &action, nullptr);
  adopt_orphans("arc-keeper");
  pid_t command = 0;
  const int failure = spawn.start(command);
  // The command stays in the host's group, where it can prompt. A signal to that group spares us.
  ::setpgid(0, 0);
  ::dup2(line, keeper_line);
  ::close(keeper_feed);
  if (feed) ::dup2(*feed, keeper_feed);
  if (!close_descriptors_from(STDERR_FILENO + 1)) {
    const long limit = std::clamp(::sysconf(_SC_OPEN_MAX), 1024L, 65536L);
    for (int descriptor = STDERR_FILENO + 1; descriptor < limit; ++descriptor) ::close(descriptor);
  }
  report_to_host(failure);
  if (failure == 0) Keeper(spawn.name(), command, feed.has_value()).run();
  ::_exit(0);
}

}  // namespace arc::os
