#include "io/program.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/secret.hpp"
#include "base/text.hpp"
#include "io/child.hpp"
#include "io/platform_processes.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t most_program_errors = 16 * KiB;

Descriptor file_in_memory(Bytes contents, const std::string& purpose) {
  Descriptor file(platform::open_memory_file());
  if (!file) throw system_failure(purpose);
  file.write_at(0, contents, "to memory, to " + purpose);
  return file;
}

/// Stays within the room that `text` has, which is the limit.
void read_back(const Descriptor& file, std::string& text, const ProgramCall& call) {
  text.resize(call.most_output);
  const ssize_t count =
      uninterrupted([&] { return ::pread(file.get(), text.data(), text.size(), 0); });
  if (count < 0) throw system_failure(call.purpose);
  text.resize(static_cast<std::size_t>(count));
}

/// One of a program's outputs, of which at most `limit` bytes are kept.
class CapturedStream {
 public:
  /// All the room is taken at once, since growing would leave copies of a secret behind.
  CapturedStream(std::string& text, std::size_t limit,
                 std::function<void(std::string_view)> on_line = {})
      : text_(text), limit_(limit), on_line_(std::move(on_line)) {
    text.reserve(limit);
  }

  int inlet() const { return pipe_.write_end.get(); }
  void close_inlet() { pipe_.write_end = {}; }
  pollfd event() const { return {pipe_.read_end.get(), POLLIN, 0}; }
  bool is_open() const { return static_cast<bool>(pipe_.read_end); }
  bool overflowed() const { return overflowed_; }

  void read_some() {
    Secret<4 * KiB> piece;
    const ssize_t count =
        uninterrupted([&] { return ::read(pipe_.read_end.get(), piece.data(), piece.size()); });
    if (count < 0) throw system_failure("read what a program printed");
    if (count == 0) pipe_.read_end = {};
    const std::size_t kept = std::min<std::size_t>(count, limit_ - text_.size());
    overflowed_ |= kept < static_cast<std::size_t>(count);
    text_.append(text_of(Bytes(piece).first(kept)));
    while (on_line_ && text_.find('\n', told_) != std::string::npos) {
      std::string_view untold = std::string_view(text_).substr(told_);
      const std::string_view line = take_until(untold, '\n');
      told_ += line.size() + 1;
      on_line_(line);
    }
  }

 private:
  Pipe pipe_;
  std::string& text_;
  std::size_t limit_;
  std::function<void(std::string_view)> on_line_;
  std::size_t told_ = 0;
  bool overflowed_ = false;
};

/// An agent that the program starts may hold the pipes for ever, so this ends with the program.
void capture_until_exit(Child& child, CapturedStream& output, CapturedStream& errors) {
  constexpr int glance_ms = 100;
  while ((output.is_open() || errors.is_open()) && !output.overflowed()) {
    const bool had_ended = child.has_ended();
    std::array events{output.event(), errors.event()};
    const int ready = uninterrupted(
        [&] { return ::poll(events.data(), events.size(), had_ended ? 0 : glance_ms); });
    if (ready < 0) throw system_failure("wait for a program");
    if (ready == 0 && had_ended) return;
    if (events[0].revents != 0) output.read_some();
    if (events[1].revents != 0) errors.read_some();
  }
}

Error not_started(const Program& program, const ProgramCall& call, const Error& cause) {
  const bool missing = cause.system_error() == ENOENT;
  return {Code::io,
          "cannot " + call.purpose + ": " +
              (missing ? program.name + " was not found" : std::string(cause.what())),
          missing
              ? "install " + program.needed + ", or add its folder to PATH (cron's PATH is short)"
              : "",
          {},
          cause.system_error()};
}

}  // namespace

ProgramResult::~ProgramResult() {
  wipe(output.data(), output.size());
}

ProgramResult run_program(const Program& program, const ProgramCall& call) {
  ChildOptions options;
  options.hidden_variables = {"ARC_"};
  options.added_variables = call.variables;
  std::vector<std::string> words{program.name};
  std::vector<Descriptor> files;
  for (const ProgramArgument& argument : call.arguments) {
    if (const auto* word = std::get_if<std::string>(&argument)) {
      words.push_back(*word);
      continue;
    }
    files.push_back(file_in_memory(std::get<Bytes>(argument), call.purpose));
    options.passed.push_back(files.back().get());
    words.push_back("/dev/fd/" + std::to_string(files.back().get()));
  }
  const Descriptor input = file_in_memory(call.input, call.purpose);
  ProgramResult result;
  CapturedStream output(result.output, call.most_output);
  CapturedStream errors(result.errors, most_program_errors, call.on_error_line);
  options.input = input.get();
  options.output = output.inlet();
  if (!call.shows_errors) options.errors = errors.inlet();

  std::unique_ptr<Child> child;
  try {
    child = start_child(words, options);
  } catch (const Error& error) {
    throw not_started(program, call, error);
  }
  output.close_inlet();
  errors.close_inlet();
  capture_until_exit(*child, output, errors);
  if (output.overflowed()) {
    throw Error(Code::io, "cannot " + call.purpose + ": " + program.name + " printed more than " +
                              std::to_string(call.most_output) + " bytes");
  }
  child->await_end(Cancellation());
  if (call.edits_file) read_back(files.back(), result.output, call);
  result.status = child->exit_status();
  result.outcome = child->outcome();
  result.errors.erase(result.errors.find_last_not_of("\r\n") + 1);
  return result;
}

Error program_failure(const Program& program, const ProgramCall& call, const ProgramResult& result,
                      Code code) {
  std::string message = "cannot " + call.purpose + ": " + result.outcome;
  std::string_view separator = ": ";
  for (std::string_view rest = result.errors; !rest.empty(); separator = "; ") {
    const std::string_view line = take_until(rest, '\n');
    message.append(separator).append(line.substr(0, line.find('\r')));
  }
  return {code, message, "this needs " + program.needed};
}

}  // namespace arc::detail
