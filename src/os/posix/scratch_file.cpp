#include "os/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/errors.hpp"

namespace arc::os {
namespace {

Error scratch_failure(const std::string& action) {
  return detail::system_failure(action, errno, "set TMPDIR to a folder that has room");
}

}  // namespace

struct ScratchFile::Handle {
  int number = -1;
};

ScratchFile::ScratchFile() : handle_(std::make_unique<Handle>()) {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string name = folder + "/arc-XXXXXX";
  handle_->number = mkostemp(name.data(), O_CLOEXEC);
  if (handle_->number < 0) throw scratch_failure("make a file in " + folder);
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
  close(handle_->number);
}

void ScratchFile::write(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(handle_->number, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw scratch_failure("write a temporary file");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    size_ += static_cast<std::uint64_t>(count);
  }
}

std::size_t ScratchFile::read_at(std::uint64_t offset, MutableBytes out) const {
  std::size_t done = 0;
  while (done < out.size()) {
    const ssize_t count =
        pread(handle_->number, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw scratch_failure("read a temporary file");
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

}  // namespace arc::os
