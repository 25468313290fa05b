#include <csignal>

#include "io/program.hpp"
#include "scratch.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;

namespace {

void reap_every_child(int /*signal*/) {
  const int interrupted_errno = errno;
  while (::waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  errno = interrupted_errno;
}

/// What each kind of command comes to, if it exits with this status.
std::vector<int> outcomes_of_exit(int status) {
  const std::vector<std::string> command{"sh", "-c", "exit " + std::to_string(status)};
  CommandOutput producer(command);
  const ProgramResult helper =
      run_program({"sh", ""}, {.purpose = "test", .arguments = {command[1], command[2]}});
  CommandInput consumer(command);
  return {status_of([&] { read_text(producer); }), helper.status.value_or(-1),
          status_of([&] { consumer.commit(); })};
}

}  // namespace

TEST_CASE("the host's SIGCHLD stays as it is, and costs no exit status") {
  for (const auto handler : {SIG_DFL, SIG_IGN, &reap_every_child}) {
    CHECK(holds_in_child([&] {
      std::signal(SIGCHLD, handler);
      return outcomes_of_exit(0) == std::vector{0, 0, 0} &&
             outcomes_of_exit(1) == std::vector{7, 1, 7} &&
             std::signal(SIGCHLD, SIG_DFL) == handler;
    }));
  }
}

TEST_CASE("a command sees the end of its input only at the commit") {
  const Scratch folder;
  const bool commits = GENERATE(false, true);
  {
    CommandInput input({"sh", "-c", "wc -c > /dev/null; echo end > \"$0\"", folder / "seen"});
    input.write(Data(3 << 20));
    CHECK_FALSE(input.stopped_reading());
    if (commits) input.commit();
  }
  CHECK(std::filesystem::exists(folder / "seen") == commits);
}

TEST_CASE("a command that stops reading is judged by its status") {
  const Data more_than_a_pipe(3 << 20);
  std::string warning;
  CommandInput accepted(
      {"sh", "-c", "exit 3"},
      {.accepted_statuses = {3}, .on_warning = [&](const std::string& text) { warning = text; }});
  accepted.write(more_than_a_pipe);
  CHECK(accepted.stopped_reading());
  accepted.commit();
  CHECK(warning == "sh exited with status 3, which is accepted");

  CommandInput failing({"sh", "-c", "exit 3"});
  CHECK(status_of([&] { failing.write(more_than_a_pipe); }) == 7);
  CHECK(status_of([&] { failing.commit(); }) != 0);
}
