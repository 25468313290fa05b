#include "io/process.hpp"

#include <algorithm>
#include <utility>

#include "arc/error.hpp"
#include "base/options.hpp"

namespace arc {
namespace detail {
namespace {

/// How long to wait on a stream between looks at the program.
constexpr std::chrono::milliseconds time_between_looks{500};

/// The user's command may be a whole pipeline, so it is kept.
os::Launch users_command(const std::vector<std::string>& words, bool is_fed) {
  if (words.empty()) throw Error(Code::usage, "no command was given");
  return {.program = words.front(),
          .arguments = std::vector<os::Argument>(words.begin() + 1, words.end()),
          .is_fed = is_fed,
          .is_read = !is_fed,
          .is_kept = true};
}

}  // namespace

// What the program left in the background may still be writing, so only the pipe's end is the end.
std::size_t Process::read(MutableBytes out) {
  if (out.empty() || concluded_) return 0;
  for (std::optional<std::size_t> count; (count = child_.read(out, time_between_looks)) != 0U;) {
    if (const auto now = Clock::now(); now >= next_look_) {
      next_look_ = now + time_between_looks / 2;
      if (child_.has_ended() && child_.is_output_open()) {
        note_held_stream(
            "output open; waiting for that to end (if it has nothing to add, start it with "
            ">/dev/null)");
      }
    }
    if (count) return *count;
  }
  conclude();
  return 0;
}

bool Process::write(Bytes bytes) {
  while (!bytes.empty()) {
    const std::optional<std::size_t> count = child_.write(bytes, time_between_looks);
    if (count == 0U) return false;
    bytes = bytes.subspan(count.value_or(0));
    if (!bytes.empty() && child_.has_ended()) {
      note_held_stream("input open; waiting for that to read it or end");
    }
  }
  return true;
}

void Process::await_success() {
  child_.await_end();
  require_success();
}

void Process::conclude() {
  await_success();
  child_.release();
  concluded_ = true;
  if (child_.exit_status() != 0 && options_.on_warning) {
    options_.on_warning(child_.outcome() + ", which is accepted");
  }
}

void Process::require_success() const {
  const std::optional<int> status = child_.exit_status();
  if (status && (status == 0 || std::ranges::count(options_.accepted_statuses, *status) > 0))
    return;
  std::string hint = is_fed_ ? "it may have done a part of its work"
                             : "its output may be incomplete, so no archive was sealed";
  hint += "; mend what failed, and run this again";
  if (!is_fed_ && status == 1 && child_.name().ends_with("tar")) {
    hint += "; GNU tar also exits with 1 if a file changed while it was read, which " +
            option::accepted_statuses + " can allow";
  }
  throw Error(Code::command_failed, child_.outcome(), hint);
}

/// The program is gone, and its stream is not. That is worth one warning, if it lasts.
void Process::note_held_stream(const char* what_is_held) {
  require_success();
  if (!held_since_) held_since_ = Clock::now();
  if (Clock::now() - *held_since_ < std::chrono::seconds(1) || !options_.on_warning) return;
  if (std::exchange(warned_of_holder_, true)) return;
  options_.on_warning(child_.name() +
                      " has exited, but left a process in the background that holds its " +
                      what_is_held);
}

}  // namespace detail

CommandOutput::CommandOutput(const std::vector<std::string>& arguments)
    : CommandOutput(arguments, {}) {}

CommandOutput::CommandOutput(const std::vector<std::string>& arguments,
                             const CommandOptions& options)
    : process_(
          std::make_unique<detail::Process>(detail::users_command(arguments, false), options)) {}

CommandOutput::~CommandOutput() = default;

std::size_t CommandOutput::read(MutableBytes out) {
  return process_->read(out);
}

void CommandOutput::cancel() noexcept {
  process_->child().cancel();
}

struct CommandInput::State : detail::Process {
  using Process::Process;
  bool stopped_reading = false;
  bool has_gap = false;  ///< a write failed
};

CommandInput::CommandInput(const std::vector<std::string>& arguments, const CommandOptions& options)
    : state_(std::make_unique<State>(detail::users_command(arguments, true), options)) {}

CommandInput::~CommandInput() = default;

void CommandInput::write(Bytes bytes) try {
  if (state_->stopped_reading || state_->write(bytes)) return;
  state_->await_success();
  state_->stopped_reading = true;
} catch (...) {
  state_->has_gap = true;
  throw;
}

bool CommandInput::stopped_reading() const noexcept {
  return state_->stopped_reading;
}

void CommandInput::commit() {
  if (state_->has_gap) throw Error(Code::usage, "cannot commit an input after a write has failed");
  state_->child().end_input();
  state_->conclude();
}

}  // namespace arc
