#include "io/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/errors.hpp"
#include "io/kept_child.hpp"
#include "io/platform.hpp"

namespace arc::detail {
namespace {

bool has_writer(const Pipe& pipe) {
  pollfd state{pipe.read_end.get(), POLLIN, 0};
  return ::poll(&state, 1, 0) <= 0 || (state.revents & POLLHUP) == 0;
}

}  // namespace

bool is_success(std::optional<int> exit_status, const CommandOptions& options) {
  const std::vector<int>& accepted = options.accepted_statuses;
  return exit_status == 0 || std::count(accepted.begin(), accepted.end(), exit_status) > 0;
}

bool LingerWatch::is_worth_a_warning() {
  const auto now = std::chrono::steady_clock::now();
  if (!since_) since_ = now;
  return now - *since_ >= std::chrono::seconds(1) && !std::exchange(warned_, true);
}

Process::Process(const std::vector<std::string>& arguments, const ProcessOptions& options)
    : child_(start_child(arguments, {.input = options.input,
                                     .output = pipe_.write_end.get(),
                                     .errors = options.errors,
                                     .hidden_variables = options.hidden_variables,
                                     .added_variables = options.added_variables})) {
  prepare_output();
}

Process::Process(const std::vector<std::string>& arguments, const CommandOptions& options)
    : options_(options),
      child_(
          std::make_unique<KeptChild>(arguments, ChildOptions{.output = pipe_.write_end.get()})) {
  prepare_output();
}

void Process::prepare_output() {
  pipe_.write_end = {};
  platform::enlarge_pipe(pipe_.read_end.get());
  ::fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
}

std::size_t Process::read(MutableBytes out) {
  if (out.empty() || concluded_) return 0;
  for (;;) {
    const ssize_t count = ::read(pipe_.read_end.get(), out.data(), out.size());
    if (count == 0) break;
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
      throw system_failure("read the output of " + child_->name());
    }
    look_at_command();
    if (count > 0) return count;
    cancellation_.await_input(pipe_.read_end.get(), LingerWatch::glance_ms, child_->name());
  }
  conclude();
  return 0;
}

// What the command left in the background may still be writing, so only the pipe's end is the end.
void Process::look_at_command() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return;
  next_look_ = now + std::chrono::milliseconds(LingerWatch::glance_ms / 2);
  if (!child_->has_ended() || !has_writer(pipe_)) return;
  require_success();
  if (linger_.is_worth_a_warning() && options_.on_warning) {
    options_.on_warning(child_->name() +
                        " has exited, but left a process in the background that holds its output "
                        "open; waiting for that to end (if it has nothing to add, start it with "
                        ">/dev/null)");
  }
}

void Process::require_success() const {
  if (is_success(exit_status(), options_)) return;
  std::string hint =
      "its output may be incomplete, so no archive was sealed; mend what failed, and run this "
      "again";
  if (exit_status() == 1 && child_->name().ends_with("tar")) {
    hint +=
        "; GNU tar also exits with 1 if a file changed while it was read, which "
        "CommandOptions::accepted_statuses can allow";
  }
  throw Error(Code::command_failed, child_->outcome(), hint);
}

void Process::conclude() {
  // A command may close its output long before it exits.
  child_->await_end(cancellation_);
  require_success();
  child_->release();
  concluded_ = true;
  if (exit_status() != 0 && options_.on_warning) {
    options_.on_warning(child_->outcome() + ", which is accepted");
  }
}

}  // namespace arc::detail
