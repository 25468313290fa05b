#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <optional>
#include <string>
#include <utility>

#include "arc/io.hpp"
#include "base/errors.hpp"

namespace arc::os {

using detail::system_failure;

/// Repeats a system call for as long as signals interrupt it.
template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

/// Owns a file descriptor. It is never 0, 1 or 2, even where those were closed, so that a file
/// cannot be taken for standard input or have messages written into it.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what `open` returned. After a failure it is false, and errno tells why.
  explicit Descriptor(int opened);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  static Descriptor duplicate(int descriptor);

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  // These throw, and call the file `name` in the message.
  struct stat status(const std::string& name) const;
  /// Writes everything. A pipe with no reader gives EPIPE, and never SIGPIPE.
  void write(Bytes bytes, const std::string& name) const;
  /// Writes what a descriptor that does not block has room for, and returns the rest.
  Bytes write_some(Bytes bytes, const std::string& name) const;
  void write_at(std::uint64_t offset, Bytes bytes, const std::string& name) const;
  /// Does nothing for what cannot be synced, such as a pipe.
  void sync(const std::string& name) const;
  /// Some filesystems report a failed write only here.
  void close(const std::string& name);

 private:
  int number_ = -1;
};

/// The process's limit, or `Range::to_end`. Writing past it raises SIGXFSZ.
std::uint64_t file_size_limit();

struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

/// Lets one thread end the waiting of another.
class Cancellation {
 public:
  void cancel() noexcept;
  /// Sleeps until `descriptor` can be read. Throws ECANCELED once cancelled.
  void await_input(int descriptor, const std::string& name) const;
  /// The same, but gives up after a time, and then returns false.
  bool await_input(int descriptor, int milliseconds, const std::string& name) const;
  /// Sleeps for a time, and throws likewise.
  void pause(int milliseconds, const std::string& name) const;

 private:
  Pipe alarm_;
  std::atomic<bool> cancelled_ = false;
};

/// The inherited descriptor that a name such as /dev/stdout or /dev/fd/3 stands for. Opening the
/// name instead would lose the position and the append mode, and fails for sockets. It is -1 if
/// the process was not given that descriptor.
std::optional<int> inherited_descriptor(const std::string& path);

inline bool same_inode(const struct stat& first, const struct stat& second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace arc::os

namespace arc::detail {
using os::Cancellation, os::Descriptor, os::file_size_limit, os::inherited_descriptor, os::Pipe;
using os::same_inode, os::uninterrupted;
}  // namespace arc::detail
