#include "os/posix/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "os/posix/calls.hpp"

namespace arc::os {
namespace {

constexpr int first_private_descriptor = 3;

/// Holds SIGPIPE back from this thread, and leaves the rest of the program alone.
class PipeSignalShield {
 public:
  PipeSignalShield() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &signal_, &previous_);
  }
  PipeSignalShield(const PipeSignalShield&) = delete;
  PipeSignalShield& operator=(const PipeSignalShield&) = delete;
  ~PipeSignalShield() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

  void discard_signal() const {
    sigset_t pending;
    int number = 0;
    if (::sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1) {
      ::sigwait(&signal_, &number);
    }
  }

 private:
  sigset_t signal_{};
  sigset_t previous_{};
};

Bytes write_while_room(int descriptor, Bytes bytes, const std::string& name) {
  const PipeSignalShield shield;
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    const int failure = count == 0 ? ENOSPC : errno;
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (failure == EAGAIN) {
      break;
    } else if (failure != EINTR) {
      shield.discard_signal();
      throw system_failure("write " + name, failure);
    }
  }
  return bytes;
}

}  // namespace

Descriptor::Descriptor(int opened) {
  const bool is_standard = opened >= 0 && opened < first_private_descriptor;
  handle_ = is_standard ? ::fcntl(opened, F_DUPFD_CLOEXEC, first_private_descriptor) : opened;
  if (handle_ < 0) failure_ = last_failure();
  if (is_standard) ::close(opened);
}

Descriptor Descriptor::duplicate(int descriptor) {
  return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, first_private_descriptor));
}

Bytes Descriptor::write_some(Bytes bytes, const std::string& name) const {
  return write_while_room(get(), bytes, name);
}

void File::write(Bytes bytes, const std::string& name) const {
  while (!(bytes = write_while_room(number_of(*this), bytes, name)).empty()) {
    pollfd room{number_of(*this), POLLOUT, 0};
    ::poll(&room, 1, -1);
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (open_pipe(ends) == 0) {
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
  if (!read_end || !write_end) throw system_failure("make a pipe");
}

}  // namespace arc::os
