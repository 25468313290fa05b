#include "os/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/errors.hpp"
#include "os/disk.hpp"
#include "os/posix/calls.hpp"
#include "os/posix/descriptor.hpp"
#include "os/posix/keeper.hpp"
#include "os/posix/process_calls.hpp"
#include "os/posix/spawn.hpp"
#include "os/processors.hpp"
#include "os/terminal.hpp"
#include "os/unfinished.hpp"

namespace arc::os {
namespace {

/// The system discards them while SIGCHLD is ignored, and a handler may take them.
bool exit_statuses_are_at_risk() {
  struct sigaction action = {};
  ::sigaction(SIGCHLD, nullptr, &action);
  return action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT) != 0;
}

/// Holds all signals back from this thread.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  ~SignalPause() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

Descriptor file_in_memory(Bytes contents, const std::string& program) {
  Descriptor file(open_memory_file());
  if (!file) throw system_failure("prepare to run " + program);
  file.write_at(0, contents, "to memory, to run " + program);
  return file;
}

/// Makes `ours` an end of a pipe that does not block, and returns the other end.
Descriptor open_stream(Descriptor& ours, bool we_write) {
  Pipe pipe;
  if (we_write) std::swap(pipe.read_end, pipe.write_end);
  ours = std::move(pipe.read_end);
  enlarge_pipe(ours);
  ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return std::move(pipe.write_end);
}

}  // namespace

struct Child::State {
  ~State() {
    if (line) dismiss_keeper(KeeperOrder::stop);
    if (has_ended()) return;
    ::kill(id, SIGTERM);
    while (!comes_true_within(grace_period, [&] { return has_ended(); })) ::kill(id, SIGKILL);
  }

  void start(Spawn& spawn) {
    const Unpinned unpinned;
    const SignalPause pause;  // A signal before it is on the list would leave it running.
    if (const int failure = spawn.start(id); failure != 0) throw spawn.failure(failure);
    running.emplace(id);
  }

  void start_under_keeper(Spawn& spawn, std::optional<int> feed) {
    // Outside our process group a command cannot prompt, so a group is the last way to find its
    // kin.
    if (!can_list_processes() && !has_terminal()) spawn.use_own_process_group();
    std::array<int, 2> ends{};
    if (open_socket_pair(ends) != 0) throw system_failure("prepare to run " + name);
    line = Descriptor(ends[0]);
    {
      const Descriptor far_end(ends[1]);
      const Unpinned unpinned;
      const SignalPause pause;
      id = ::fork();
      if (id < 0) throw spawn.failure(errno);
      if (id == 0) become_keeper(spawn, far_end.get(), feed);
      running.emplace(id);
    }
    if (const int failure = next_report().value_or(ECHILD); failure != 0) {
      throw spawn.failure(failure);
    }
  }

  void tell_keeper(KeeperOrder order) const noexcept {
    uninterrupted([&] { return ::send(line.get(), &order, sizeof order, MSG_NOSIGNAL); });
  }

  std::optional<int> next_report() const noexcept {
    int report = 0;
    const ssize_t count =
        uninterrupted([&] { return ::recv(line.get(), &report, sizeof report, MSG_WAITALL); });
    return count == ssize_t{sizeof report} ? std::optional(report) : std::nullopt;
  }

  void dismiss_keeper(KeeperOrder last) noexcept {
    if (!running) return;
    tell_keeper(last);
    running.reset();
    // Where SIGCHLD is ignored this fails, but only once the keeper has ended.
    uninterrupted([&] { return ::waitpid(id, nullptr, 0); });
  }

  bool has_ended() noexcept {
    if (ended || !running) return true;
    if (line) {
      pollfd report{line.get(), POLLIN, 0};
      if (::poll(&report, 1, 0) <= 0) return false;
      wait_status = next_report();
    } else {
      int status = 0;
      const pid_t reaped = uninterrupted([&] { return ::waitpid(id, &status, WNOHANG); });
      if (reaped == 0) return false;
      running.reset();
      if (reaped > 0) wait_status = status;
    }
    ended = true;
    return true;
  }

  /// Whether there were any to pass on.
  bool pass_errors_on() {
    std::array<char, 4096> text{};
    const ssize_t count = errors ? ::read(errors.get(), text.data(), text.size()) : -1;
    if (count == 0) errors = {};
    if (count > 0) on_errors({text.data(), static_cast<std::size_t>(count)});
    return count > 0;
  }

  /// Whether `stream` became ready. It may give up early.
  bool await(const Descriptor& stream, short event, std::chrono::milliseconds patience) {
    std::array<pollfd, 3> events{
        {{stream.get(), event, 0}, {errors.get(), POLLIN, 0}, {alarm.read_end.get(), POLLIN, 0}}};
    const int ready = uninterrupted(
        [&] { return ::poll(events.data(), events.size(), static_cast<int>(patience.count())); });
    if (ready < 0 || events[2].revents != 0) {
      throw detail::system_failure("wait for " + name, ready < 0 ? errno : ECANCELED);
    }
    if (events[1].revents != 0) pass_errors_on();
    return events[0].revents != 0;
  }

  std::size_t read_at(const Descriptor& file, off_t offset, MutableBytes out) const {
    const ssize_t count =
        uninterrupted([&] { return ::pread(file.get(), out.data(), out.size(), offset); });
    if (count < 0) throw system_failure("read what " + name + " wrote");
    return count;
  }

  std::string name;
  std::function<void(std::string_view)> on_errors;
  Descriptor input, output, errors, log;
  std::vector<Descriptor> files;
  Pipe alarm;
  std::atomic<bool> cancelled = false;
  Descriptor line;  ///< to the keeper, if there is one
  pid_t id = 0;     ///< of the keeper, or else of the program
  std::optional<Unfinished> running;
  bool ended = false;
  std::optional<int> wait_status;
};

Child::Child(const Launch& launch) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.name = launch.program;
  state.on_errors = launch.on_errors;
  std::vector<std::string> words{launch.program};
  for (const Argument& argument : launch.arguments) {
    const auto* word = std::get_if<std::string>(&argument);
    if (word == nullptr) state.files.push_back(file_in_memory(std::get<Bytes>(argument), name()));
    words.push_back(word != nullptr ? *word
                                    : "/dev/fd/" + std::to_string(state.files.back().get()));
  }
  Descriptor input, output, errors;  // the program's ends
  if (launch.input) {
    input = launch.input->empty() ? Pipe().read_end : file_in_memory(*launch.input, name());
  }
  if (launch.is_fed) input = open_stream(state.input, true);
  if (launch.is_read) output = open_stream(state.output, false);
  if (launch.on_errors) errors = open_stream(state.errors, false);
  if (launch.logs_errors) {
    state.log = Descriptor(open_scratch_file());
    if (!state.log) throw system_failure("prepare to run " + name());
  }

  Spawn spawn(std::move(words), launch);
  spawn.give(input.get(), STDIN_FILENO);
  spawn.give(output.get(), STDOUT_FILENO);
  spawn.give(errors ? errors.get() : state.log.get(), STDERR_FILENO);
  for (const Descriptor& file : state.files) spawn.give(file.get(), file.get());
  if (launch.is_kept && launch.is_fed) {
    state.start_under_keeper(spawn, state.input.get());
  } else if (launch.is_kept || exit_statuses_are_at_risk()) {
    // A keeper has a SIGCHLD of its own, but costs a fork, which is slow in a large program.
    state.start_under_keeper(spawn, {});
  } else {
    state.start(spawn);
  }
}

Child::~Child() = default;

std::optional<std::size_t> Child::read(MutableBytes out, std::chrono::milliseconds patience) {
  do {
    const ssize_t count = ::read(state_->output.get(), out.data(), out.size());
    if (count >= 0) return count;
    if (errno != EAGAIN && errno != EINTR) {
      throw system_failure("read the output of " + name());
    }
  } while (state_->await(state_->output, POLLIN, patience));
  return std::nullopt;
}

std::optional<std::size_t> Child::write(Bytes bytes, std::chrono::milliseconds patience) try {
  Bytes rest = bytes;
  while (!(rest = state_->input.write_some(rest, "to " + name())).empty() &&
         state_->await(state_->input, POLLOUT, patience)) {
  }
  if (rest.size() == bytes.size()) return std::nullopt;
  return bytes.size() - rest.size();
} catch (const Error& error) {
  if (error.system_error() != EPIPE) throw;
  return 0;
}

void Child::end_input() {
  state_->input = {};
  if (state_->line) state_->tell_keeper(KeeperOrder::end_input);
}

bool Child::is_output_open() const {
  pollfd output{state_->output.get(), POLLIN, 0};
  return ::poll(&output, 1, 0) <= 0 || (output.revents & POLLHUP) == 0;
}

bool Child::has_ended() noexcept {
  return state_->has_ended();
}

void Child::await_end() {
  // waitpid cannot be cancelled, so without a keeper's line to wait on, this looks again and again.
  for (int pause = 1; !has_ended(); pause = std::min(2 * pause, 64)) {
    state_->await(state_->line, POLLIN, std::chrono::milliseconds(state_->line ? -1 : pause));
  }
  while (state_->pass_errors_on()) {
  }
}

void Child::cancel() noexcept {
  if (state_->cancelled.exchange(true)) return;
  uninterrupted([&] { return ::write(state_->alarm.write_end.get(), "!", 1); });
}

void Child::release() noexcept {
  if (state_->line) state_->dismiss_keeper(KeeperOrder::release);
}

const std::string& Child::name() const {
  return state_->name;
}

std::optional<int> Child::exit_status() const {
  const std::optional<int> status = state_->wait_status;
  if (!status || !WIFEXITED(*status)) return std::nullopt;
  return WEXITSTATUS(*status);
}

std::string Child::outcome() const {
  if (const auto status = exit_status()) {
    return name() + " exited with status " + std::to_string(*status);
  }
  const std::optional<int> status = state_->wait_status;
  return status ? name() + " was killed by signal " + std::to_string(WTERMSIG(*status))
                : "the exit status of " + name() + " is lost";
}

std::string Child::end_of_log(std::size_t most) const {
  std::string text(most, '\0');
  const off_t start =
      static_cast<off_t>(state_->log.examine("a log").size) - static_cast<off_t>(most);
  text.resize(state_->read_at(state_->log, std::max<off_t>(start, 0),
                              {reinterpret_cast<std::uint8_t*>(text.data()), most}));
  return text;
}

std::size_t Child::read_last_file(MutableBytes out) const {
  return state_->read_at(state_->files.back(), 0, out);
}

}  // namespace arc::os
