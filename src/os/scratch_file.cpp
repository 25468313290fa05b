#include "os/scratch_file.hpp"

#include "base/errors.hpp"

namespace arc::os {

static void check_scratch(const std::string& action, std::error_code failure) {
  if (failure)
    throw detail::system_failure(action, failure, "set TMPDIR to a folder that has room");
}

ScratchFile::ScratchFile() {
  std::string folder;
  file_ = File::create_temporary(folder);
  check_scratch("make a file in " + folder, file_.failure());
}

void ScratchFile::write(Bytes bytes) {
  while (!bytes.empty()) {
    const auto [count, failure] = file_.write_once_at(size_, bytes);
    check_scratch("write a temporary file", failure);
    bytes = bytes.subspan(count);
    size_ += count;
  }
}

std::size_t ScratchFile::read_at(std::uint64_t offset, MutableBytes out) const {
  const auto [count, failure] = file_.read_at(offset, out);
  check_scratch("read a temporary file", failure);
  return count;
}

}  // namespace arc::os
