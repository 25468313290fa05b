#include <fcntl.h>
#include <poll.h>

#include "arc/files.hpp"
#include "base/errors.hpp"
#include "io/kept_child.hpp"
#include "io/platform.hpp"
#include "io/process.hpp"

namespace arc {

struct CommandInput::State {
  State(const std::vector<std::string>& arguments, CommandOptions given)
      : options(std::move(given)),
        child(arguments, {.input = pipe.read_end.get()}, pipe.write_end.get()) {
    pipe.read_end = {};
    detail::platform::enlarge_pipe(pipe.write_end.get());
    ::fcntl(pipe.write_end.get(), F_SETFL, O_NONBLOCK);
  }

  void feed(Bytes bytes) {
    while (!(bytes = pipe.write_end.write_some(bytes, "to " + child.name())).empty()) {
      pollfd room{pipe.write_end.get(), POLLOUT, 0};
      if (::poll(&room, 1, detail::LingerWatch::glance_ms) > 0 || !child.has_ended()) continue;
      require_success();
      if (linger.is_worth_a_warning()) {
        warn(child.name() +
             " has exited, but left a process in the background that holds its input open; "
             "waiting for that to read it or end");
      }
    }
  }

  void await_success() {
    child.await_end(detail::Cancellation());
    require_success();
  }

  void require_success() const {
    if (detail::is_success(child.exit_status(), options)) return;
    throw Error(Code::command_failed, child.outcome(),
                "it may have done a part of its work; mend what failed, and run this again");
  }

  void warn(const std::string& message) const {
    if (options.on_warning) options.on_warning(message);
  }

  CommandOptions options;
  detail::Pipe pipe;
  detail::KeptChild child;
  detail::LingerWatch linger;
  bool stopped_reading = false;
  bool broken = false;  ///< a write failed, so the input has a gap
};

CommandInput::CommandInput(const std::vector<std::string>& arguments, const CommandOptions& options)
    : state_(std::make_unique<State>(arguments, options)) {}

CommandInput::~CommandInput() = default;

void CommandInput::write(Bytes bytes) {
  if (state_->stopped_reading) return;
  try {
    state_->feed(bytes);
  } catch (const Error& error) {
    state_->broken = true;
    if (error.system_error() != EPIPE) throw;
    state_->await_success();
    state_->broken = false;
    state_->stopped_reading = true;
  }
}

bool CommandInput::stopped_reading() const noexcept {
  return state_->stopped_reading;
}

void CommandInput::commit() {
  if (state_->broken) throw Error(Code::usage, "cannot commit an input after a write has failed");
  state_->pipe.write_end = {};
  state_->child.allow_end_of_input();
  state_->await_success();
  state_->child.release();
  if (state_->child.exit_status() != 0) {
    state_->warn(state_->child.outcome() + ", which is accepted");
  }
}

}  // namespace arc
