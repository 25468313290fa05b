#include "os/posix/spawn.hpp"

#include <algorithm>
#include <csignal>
#include <system_error>

#include "base/errors.hpp"
#include "os/this_process.hpp"

namespace arc::os {
namespace {

constexpr short clean_signals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;

void check_preparation(int failure) {
  if (failure != 0) throw detail::system_failure("prepare to run a command", failure);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_for(const Launch& launch) {
  std::vector<std::string> variables = launch.added_variables, hidden = launch.hidden_variables;
  hidden.emplace_back("ARC_PASSPHRASE=");
  for (const std::string& added : variables) hidden.push_back(added.substr(0, added.find('=') + 1));
  for (const std::string_view variable : environment()) {
    const auto hides = [&](const std::string& prefix) { return variable.starts_with(prefix); };
    if (std::none_of(hidden.begin(), hidden.end(), hides)) variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace

Spawn::Spawn(std::vector<std::string> words, const Launch& launch)
    : words_(std::move(words)),
      environment_(environment_for(launch)),
      word_pointers_(pointers_to(words_)),
      environment_pointers_(pointers_to(environment_)) {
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
}

Spawn::~Spawn() {
  ::posix_spawnattr_destroy(&attributes_);
  ::posix_spawn_file_actions_destroy(&actions_);
}

void Spawn::give(int descriptor, int as) {
  if (descriptor < 0) return;
  check_preparation(::posix_spawn_file_actions_adddup2(&actions_, descriptor, as));
}

void Spawn::use_own_process_group() {
  check_preparation(
      ::posix_spawnattr_setflags(&attributes_, clean_signals | POSIX_SPAWN_SETPGROUP));
}

int Spawn::start(pid_t& id) const noexcept {
  return ::posix_spawnp(&id, name().c_str(), &actions_, &attributes_, word_pointers_.data(),
                        environment_pointers_.data());
}

Error Spawn::failure(int number) const {
  const bool is_out_of_room = number == EAGAIN || number == ENOMEM;
  return {Code::command_failed,
          "cannot run " + name() + ": " + std::generic_category().message(number),
          is_out_of_room ? "allow more processes or more memory"
                         : "check its name and PATH; it runs with no shell, so write a pipeline as "
                           "bash -o pipefail -c '...'",
          {},
          number};
}

}  // namespace arc::os
