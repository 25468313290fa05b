#include "os/standard_streams.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/posix/descriptor.hpp"

namespace arc::os {

bool is_terminal(int number) {
  return isatty(number) == 1;
}

std::size_t terminal_columns(int number) {
  winsize size{};
  return ioctl(number, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool in_background(int number) {
  const pid_t foreground = tcgetpgrp(number);
  return foreground > 0 && foreground != getpgrp();
}

std::error_code write_text(int number, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(number, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd ready{number, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return last_failure();
    }
  }
  return {};
}

void sync_standard_output() {
  if (File::inherited(standard_output).sync() == std::errc::io_error)
    throw system_failure("sync standard output", EIO);
}

bool make_private(int number) {
  struct stat status {};
  if (fstat(number, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0) return true;
  return status.st_size == 0 && fchmod(number, S_IRUSR | S_IWUSR) == 0;
}

}  // namespace arc::os
