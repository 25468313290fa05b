#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <string>

#include "arc/terminal.hpp"
#include "os/posix/descriptor.hpp"

namespace arc {
namespace {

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
  detail::uninterrupted(
      [&] { return ::fcntl(terminal, worth_waiting ? F_SETLKW : F_SETLK, &range); });
}

}  // namespace

TerminalTurn::TerminalTurn() : descriptor_(::open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC)) {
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
  shown += '\n';
  detail::uninterrupted([&] { return ::write(descriptor_, shown.data(), shown.size()); });
}

}  // namespace arc
