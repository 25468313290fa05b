#include "io/launch.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <system_error>

#include "base/errors.hpp"

namespace arc::detail {
namespace {

constexpr short clean_signals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;

void check_preparation(int failure) {
  if (failure != 0) throw system_failure("prepare to run a command", failure);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Launch::Launch(std::vector<std::string> arguments, const ChildOptions& options)
    : arguments_(std::move(arguments)), argument_pointers_(pointers_to(arguments_)) {
  if (arguments_.empty()) throw Error(Code::usage, "no command was given");
  choose_environment(options);

  check_preparation(::posix_spawnattr_init(&attributes_));
  sigset_t signals;
  sigemptyset(&signals);
  check_preparation(::posix_spawnattr_setsigmask(&attributes_, &signals));
  sigfillset(&signals);
  // What nohup or a shell's & made this process ignore, its commands must ignore too.
  for (const int inherited : {SIGHUP, SIGINT, SIGQUIT}) sigdelset(&signals, inherited);
  check_preparation(::posix_spawnattr_setsigdefault(&attributes_, &signals));
  check_preparation(::posix_spawnattr_setflags(&attributes_, clean_signals));

  check_preparation(::posix_spawn_file_actions_init(&actions_));
  redirect(options.input, STDIN_FILENO);
  redirect(options.output, STDOUT_FILENO);
  redirect(options.errors, STDERR_FILENO);
  for (const int descriptor : options.passed) redirect(descriptor, descriptor);
}

Launch::~Launch() {
  ::posix_spawnattr_destroy(&attributes_);
  ::posix_spawn_file_actions_destroy(&actions_);
}

void Launch::choose_environment(const ChildOptions& options) {
  std::vector<std::string> prefixes = options.hidden_variables;
  prefixes.emplace_back("ARC_PASSPHRASE=");
  environment_ = options.added_variables;
  for (const std::string& added : environment_) {
    prefixes.push_back(added.substr(0, added.find('=') + 1));
  }
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto hides = [&](const std::string& prefix) { return variable.starts_with(prefix); };
    if (std::none_of(prefixes.begin(), prefixes.end(), hides)) environment_.emplace_back(variable);
  }
  environment_pointers_ = pointers_to(environment_);
}

void Launch::redirect(std::optional<int> from, int to) {
  if (from) check_preparation(::posix_spawn_file_actions_adddup2(&actions_, *from, to));
}

void Launch::use_own_process_group() {
  check_preparation(
      ::posix_spawnattr_setflags(&attributes_, clean_signals | POSIX_SPAWN_SETPGROUP));
}

int Launch::start(pid_t& id) const noexcept {
  return ::posix_spawnp(&id, name().c_str(), &actions_, &attributes_, argument_pointers_.data(),
                        environment_pointers_.data());
}

Error Launch::failure(int number) const {
  const bool is_out_of_room = number == EAGAIN || number == ENOMEM;
  return {Code::command_failed,
          "cannot run " + name() + ": " + std::generic_category().message(number),
          is_out_of_room ? "allow more processes or more memory"
                         : "check its name and PATH; it runs with no shell, so write a pipeline as "
                           "bash -o pipefail -c '...'",
          {},
          number};
}

SignalPause::SignalPause() {
  sigset_t all;
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &previous_);
}

SignalPause::~SignalPause() {
  ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

}  // namespace arc::detail
