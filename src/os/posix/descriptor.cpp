#include "os/posix/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/platform.hpp"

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

}  // namespace

Descriptor::Descriptor(int opened) : number_(opened) {
  if (opened < 0 || opened >= first_private_descriptor) return;
  number_ = ::fcntl(opened, F_DUPFD_CLOEXEC, first_private_descriptor);
  ::close(opened);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::duplicate(int descriptor) {
  return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, first_private_descriptor));
}

struct stat Descriptor::status(const std::string& name) const {
  struct stat status = {};
  if (::fstat(number_, &status) != 0) throw system_failure("examine " + name);
  return status;
}

void Descriptor::write(Bytes bytes, const std::string& name) const {
  while (!(bytes = write_some(bytes, name)).empty()) {
    pollfd room{number_, POLLOUT, 0};
    ::poll(&room, 1, -1);
  }
}

Bytes Descriptor::write_some(Bytes bytes, const std::string& name) const {
  const PipeSignalShield shield;
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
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

void Descriptor::write_at(std::uint64_t offset, Bytes bytes, const std::string& name) const {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted(
        [&] { return ::pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count <= 0) throw system_failure("write " + name, count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void Descriptor::sync(const std::string& name) const {
  if (uninterrupted([&] { return ::fsync(number_); }) == 0) return;
  if (errno != EINVAL && errno != ENOTSUP) throw system_failure("write " + name);
}

void Descriptor::close(const std::string& name) {
  if (::close(std::exchange(number_, -1)) != 0) throw system_failure("write " + name);
}

std::uint64_t file_size_limit() {
  rlimit limit{};
  const bool limited = ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return limited ? limit.rlim_cur : Range::to_end;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (detail::platform::open_pipe(ends) == 0) {
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
  if (!read_end || !write_end) throw system_failure("make a pipe");
}

void Cancellation::cancel() noexcept {
  if (cancelled_.exchange(true)) return;
  uninterrupted([&] { return ::write(alarm_.write_end.get(), "!", 1); });
}

void Cancellation::await_input(int descriptor, const std::string& name) const {
  await_input(descriptor, -1, name);
}

void Cancellation::pause(int milliseconds, const std::string& name) const {
  await_input(-1, milliseconds, name);
}

bool Cancellation::await_input(int descriptor, int milliseconds, const std::string& name) const {
  std::array<pollfd, 2> events{{{alarm_.read_end.get(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
  if (uninterrupted([&] { return ::poll(events.data(), events.size(), milliseconds); }) < 0) {
    throw system_failure("wait for " + name);
  }
  if (cancelled_) throw system_failure("wait for " + name, ECANCELED);
  return events[1].revents != 0;
}

std::optional<int> inherited_descriptor(const std::string& path) {
  std::optional<int> number;
  if (path == "/dev/stdin") number = STDIN_FILENO;
  if (path == "/dev/stdout") number = STDOUT_FILENO;
  if (path == "/dev/stderr") number = STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder)) number = detail::whole_number<int>(path.substr(folder.size()));
  }
  // One that closes on exec was opened by this process, for some other purpose.
  if (number && ::fcntl(*number, F_GETFD) != 0) return -1;
  return number;
}

}  // namespace arc::os
