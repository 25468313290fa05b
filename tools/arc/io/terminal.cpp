#include "io/terminal.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "io/descriptors.hpp"
#include "messages.hpp"
#include "text.hpp"

namespace arc::cli {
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

}  // namespace

bool has_terminal() {
  const int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

TypedLine::TypedLine(std::string_view question, Echo echo) {
  const TerminalTurn& turn = own_turn_.emplace();
  descriptor_ = turn.descriptor();
  turn.discard_type_ahead();
  ask(question, echo);
}

TypedLine::TypedLine(const TerminalTurn& turn, std::string_view question, Echo echo)
    : descriptor_(turn.descriptor()) {
  ask(question, echo);
}

TypedLine::~TypedLine() {
  restore_terminal();
}

void TypedLine::ask(std::string_view question, Echo echo) const {
  if (descriptor_ < 0) throw failed_call("open the terminal");
  show_status("");
  if ((echo == Echo::off && !hush(descriptor_)) || !write_text(descriptor_, harmless(question))) {
    const int cause = errno;
    restore_terminal();
    errno = cause;
    throw failed_call("ask on the terminal");
  }
}

std::size_t TypedLine::read(MutableBytes out) {
  if (ended_ || out.empty()) return 0;
  ssize_t count = 0;
  while ((count = ::read(descriptor_, out.data(), out.size())) < 0) {
    if (errno != EINTR) throw failed_call("read from the terminal");
  }
  const auto length = static_cast<std::size_t>(count);
  ended_ = length == 0 || out[length - 1] == '\n';
  return length;
}

void restore_terminal() noexcept {
  const int terminal = hushed_terminal.exchange(-1);
  if (terminal < 0) return;
  tcsetattr(terminal, TCSANOW, &modes_before_hush);
  write_text(terminal, "\n");
}

}  // namespace arc::cli
