#include "background.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "messages.hpp"
#include "os/posix/descriptor.hpp"
#include "os/standard_streams.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

[[noreturn]] void exit_when_told(int from_child, pid_t child) {
  char ready = 0;
  ssize_t count = 0;
  while ((count = read(from_child, &ready, 1)) < 0 && errno == EINTR) {
  }
  if (count == 1) _exit(0);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) _exit(1);
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

}  // namespace

void Background::begin() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw os::system_failure("make a pipe");
  const pid_t child = fork();
  if (child < 0) throw os::system_failure("start a process");
  close(ends[child == 0 ? 0 : 1]);
  if (child != 0) exit_when_told(ends[0], child);
  to_parent_ = ends[1];
  os::hide_from_children(to_parent_);
}

void Background::detach(bool leaves_folder) {
  if (to_parent_ < 0) return;
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (null < 0) throw os::system_failure("open /dev/null");
  setsid();
  if (leaves_folder && chdir("/") != 0) throw os::system_failure("leave the current folder");
  openlog("arc", LOG_PID, LOG_USER);
  detached_ = true;
  for (const int standard : {os::standard_input, os::standard_output, os::standard_error})
    dup2(null, standard);
  close(null);
  const bool is_awaited = !os::write_text(to_parent_, "1");
  close(to_parent_);
  to_parent_ = -1;
  // The command was stopped, so nobody expects its work to go on.
  if (!is_awaited) throw os::system_failure("report that the work has begun");
}

void Background::warn(const std::string& message) const {
  if (!detached_) return say_warning(message);
  syslog(LOG_WARNING, "%s", harmless(message).c_str());
}

}  // namespace arc::cli
