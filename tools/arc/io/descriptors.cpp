#include "io/descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "text.hpp"

namespace arc::cli {

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1;
}

std::size_t terminal_columns(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool in_background(int descriptor) {
  const pid_t foreground = tcgetpgrp(descriptor);
  return foreground > 0 && foreground != getpgrp();
}

bool write_text(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd ready{descriptor, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void sync_standard_output() {
  if (fsync(standard_output) != 0 && errno == EIO) throw failed_call("sync standard output");
}

bool make_private(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0) return true;
  return status.st_size == 0 && fchmod(descriptor, S_IRUSR | S_IWUSR) == 0;
}

void hide_from_children(int descriptor) {
  if (descriptor > standard_error) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

Error failed_call(std::string_view action) {
  const int number = errno;
  const std::string cause = std::generic_category().message(number);
  return {Code::io, concat("cannot ", action, ": ", cause), {}, {}, number};
}

}  // namespace arc::cli
