#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "os/file.hpp"

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif

namespace arc::os {

using detail::system_failure;

inline Error system_failure(const std::string& action) {
  return system_failure(action, errno);
}

/// Repeats a system call for as long as signals interrupt it.
template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

inline std::error_code last_failure() {
  return {errno, std::generic_category()};
}

inline std::error_code unsupported() {
  return make_error_code(std::errc::operation_not_supported);
}

inline std::string path_in_proc(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// Makes a system call, uninterrupted, for its failure alone.
template <class Call>
std::error_code failure_of(Call call) {
  return uninterrupted(call) < 0 ? last_failure() : std::error_code{};
}

inline int number_of(const File& file) {
  return static_cast<int>(file.handle());
}

inline int flags_for(Access access) {
  const int flags = O_CLOEXEC | O_NOCTTY;
  if (access == Access::update) return flags | O_RDWR;
  return flags | (access == Access::write ? O_WRONLY : O_RDONLY);
}

/// From what `stat` or one of its kind returned, and filled in.
Status portable_status(int result, const struct stat& status);

/// A file descriptor. It is never 0, 1 or 2, even where those were closed, so that a file cannot be
/// taken for standard input or have messages written into it.
class Descriptor : public File {
 public:
  Descriptor() = default;
  /// Takes what `open` returned. After a failure it is false, and errno tells why.
  explicit Descriptor(int opened);

  static Descriptor duplicate(int descriptor);

  int get() const { return number_of(*this); }
  /// For when something else has taken it over.
  void release() { handle_ = -1; }
  /// Writes what a descriptor that does not block has room for, and returns the rest.
  Bytes write_some(Bytes bytes, const std::string& name) const;
};

struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

}  // namespace arc::os
