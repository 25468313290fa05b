#include "os/terminal.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>

#include "base/errors.hpp"
#include "os/posix/descriptor.hpp"

namespace arc {
namespace {

// Signal handlers read these.
std::atomic<int> hushed_terminal = -1;
termios modes_before_hush;

bool turn_echo_off() {
  termios modes = modes_before_hush;
  modes.c_lflag = (modes.c_lflag & ~tcflag_t{ECHO | ECHONL}) | ICANON;
  modes.c_iflag |= ICRNL;
  return tcsetattr(hushed_terminal, TCSANOW, &modes) == 0;
}

/// A shell turns the echo on when Ctrl-Z stops us, and leaves it so after `fg`.
void hush_again(int /*signal*/) {
  const int saved = errno;
  if (hushed_terminal >= 0) turn_echo_off();
  errno = saved;
}

bool hush(int terminal) {
  // In the background this waits for `fg`, so that the modes saved are not a line editor's.
  tcdrain(terminal);
  if (tcgetattr(terminal, &modes_before_hush) != 0) return false;
  hushed_terminal = terminal;
  struct sigaction action {};
  action.sa_handler = hush_again;
  action.sa_flags = SA_RESTART;
  return sigaction(SIGCONT, &action, nullptr) == 0 && turn_echo_off();
}

bool show_on(int terminal, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count =
        os::uninterrupted([&] { return ::write(terminal, text.data(), text.size()); });
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

int open_terminal() {
  return ::open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
}

// All terminals share the file /dev/tty, so a pipeline locks the byte that its process group names.
struct flock byte_of_this_job() {
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = ::getpgrp();
  range.l_len = 1;
  return range;
}

void wait_for_turn(int terminal) {
  struct flock holder = byte_of_this_job();
  if (::fcntl(terminal, F_GETLK, &holder) != 0) return;
  // Any user can lock that byte, and must not hold up our prompt with it.
  const bool worth_waiting =
      holder.l_type == F_UNLCK || (holder.l_pid > 0 && ::getpgid(holder.l_pid) == ::getpgrp());
  struct flock range = byte_of_this_job();
  os::uninterrupted([&] { return ::fcntl(terminal, worth_waiting ? F_SETLKW : F_SETLK, &range); });
}

}  // namespace

TerminalTurn::TerminalTurn() : descriptor_(open_terminal()) {
  if (descriptor_ >= 0) wait_for_turn(descriptor_);
}

TerminalTurn::~TerminalTurn() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void TerminalTurn::discard_type_ahead() const noexcept {
  if (descriptor_ >= 0) ::tcflush(descriptor_, TCIFLUSH);
}

void TerminalTurn::say(std::string_view line) const {
  if (descriptor_ < 0) return;
  std::string shown;
  for (const char c : line) shown += c >= ' ' && c <= '~' ? c : '?';
  show_on(descriptor_, shown + '\n');
}

bool os::has_terminal() {
  return static_cast<bool>(Descriptor(open_terminal()));
}

os::TypedLine::TypedLine(const TerminalTurn& turn, std::string_view question, Echo echo)
    : turn_(turn) {
  const int terminal = turn.descriptor();
  if (terminal < 0) throw detail::system_failure("open the terminal", ENXIO);
  if ((echo == Echo::on || hush(terminal)) && show_on(terminal, question)) return;
  const int cause = errno;
  restore_terminal();
  throw detail::system_failure("ask on the terminal", cause);
}

os::TypedLine::~TypedLine() {
  restore_terminal();
}

std::size_t os::TypedLine::read(MutableBytes out) {
  if (ended_ || out.empty()) return 0;
  const ssize_t count =
      uninterrupted([&] { return ::read(turn_.descriptor(), out.data(), out.size()); });
  if (count < 0) throw system_failure("read from the terminal");
  ended_ = count == 0 || out[count - 1] == '\n';
  return count;
}

void os::restore_terminal() noexcept {
  const int terminal = hushed_terminal.exchange(-1);
  if (terminal < 0) return;
  tcsetattr(terminal, TCSANOW, &modes_before_hush);
  show_on(terminal, "\n");
}

}  // namespace arc
