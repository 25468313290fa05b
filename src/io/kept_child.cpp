#include "io/kept_child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "base/errors.hpp"
#include "io/affinity.hpp"
#include "io/platform_processes.hpp"

namespace arc::detail {
namespace {

bool has_controlling_terminal() {
  return static_cast<bool>(Descriptor(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
}

}  // namespace

KeptChild::KeptChild(const std::vector<std::string>& arguments, const ChildOptions& options,
                     std::optional<int> feed)
    : Child(arguments.empty() ? "" : arguments.front()) {
  Launch launch(arguments, options);
  // Outside our process group a command cannot prompt, so a group is the last way to find its kin.
  if (!platform::can_list_processes() && !has_controlling_terminal()) {
    launch.use_own_process_group();
  }
  std::array<int, 2> ends{};
  if (platform::open_socket_pair(ends) != 0) throw system_failure("prepare to run " + name());
  line_ = Descriptor(ends[0]);
  {
    const Descriptor far_end(ends[1]);
    const Unpinned unpinned;
    const SignalPause pause;
    keeper_ = ::fork();
    if (keeper_ < 0) throw launch.failure(errno);
    if (keeper_ == 0) become_keeper(launch, far_end.get(), feed);
    running_.emplace(keeper_);
  }
  if (const int failure = next_report().value_or(ECHILD); failure != 0) {
    dismiss_keeper(KeeperOrder::stop);
    throw launch.failure(failure);
  }
}

KeptChild::~KeptChild() {
  dismiss_keeper(KeeperOrder::stop);
}

bool KeptChild::has_ended() noexcept {
  pollfd report{line_.get(), POLLIN, 0};
  if (!ended_ && ::poll(&report, 1, 0) > 0) {
    ended_ = true;
    if (const auto status = next_report()) record_end(*status);
  }
  return ended_;
}

void KeptChild::await_end(const Cancellation& cancellation) {
  while (!has_ended()) cancellation.await_input(line_.get(), name());
}

void KeptChild::release() noexcept {
  dismiss_keeper(KeeperOrder::release);
}

void KeptChild::allow_end_of_input() noexcept {
  order(KeeperOrder::end_input);
}

void KeptChild::order(KeeperOrder order) const noexcept {
  uninterrupted([&] { return ::send(line_.get(), &order, sizeof order, MSG_NOSIGNAL); });
}

std::optional<int> KeptChild::next_report() const noexcept {
  int report = 0;
  const ssize_t count =
      uninterrupted([&] { return ::recv(line_.get(), &report, sizeof report, MSG_WAITALL); });
  if (count != static_cast<ssize_t>(sizeof report)) return std::nullopt;
  return report;
}

void KeptChild::dismiss_keeper(KeeperOrder last) noexcept {
  if (!running_) return;
  order(last);
  running_.reset();
  // Where SIGCHLD is ignored this fails, but only once the keeper has ended.
  uninterrupted([&] { return ::waitpid(keeper_, nullptr, 0); });
}

}  // namespace arc::detail
