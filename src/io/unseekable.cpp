#include "io/unseekable.hpp"

#include <unistd.h>

#include "base/errors.hpp"
#include "io/platform.hpp"

namespace arc::detail {

UnseekableReader::UnseekableReader(int descriptor, mode_t type, std::string name)
    : descriptor_(descriptor), name_(std::move(name)), tries_before_waiting_(S_ISFIFO(type)) {
  if (S_ISFIFO(type)) platform::enlarge_pipe(descriptor);
  if (S_ISCHR(type) && ::isatty(descriptor) == 0) {
    blocks_.emplace([this](MutableBytes room) { return read_once(room); });
  }
}

std::size_t UnseekableReader::read(MutableBytes out) {
  if (out.empty()) return 0;
  return blocks_ ? blocks_->read(out) : read_once(out);
}

std::size_t UnseekableReader::read_once(MutableBytes out) {
  if (ended_) return 0;
  if (tries_before_waiting_) {
    const ssize_t count = platform::read_without_waiting(descriptor_, out);
    if (count > 0) return count;
    tries_before_waiting_ = count == 0 || errno == EAGAIN;
  }
  for (;;) {
    cancellation_.await_input(descriptor_, name_);
    const ssize_t count = ::read(descriptor_, out.data(), out.size());
    ended_ = count == 0;
    if (count >= 0) return count;
    if (errno != EAGAIN && errno != EINTR) throw system_failure("read " + name_);
  }
}

}  // namespace arc::detail
