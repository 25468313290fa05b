#include "io/file_status.hpp"

#include <sys/stat.h>

namespace arc::cli {
namespace {

FileStatus portable_status(const struct stat& status) {
  using enum std::filesystem::file_type;
  const mode_t mode = status.st_mode;
  if (S_ISBLK(mode)) return {block, status.st_rdev, 0};
  const auto type = S_ISREG(mode)    ? regular
                    : S_ISDIR(mode)  ? directory
                    : S_ISCHR(mode)  ? character
                    : S_ISFIFO(mode) ? fifo
                    : S_ISSOCK(mode) ? socket
                                     : unknown;
  return {type, status.st_dev, status.st_ino};
}

}  // namespace

std::optional<FileStatus> status_of_path(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return portable_status(status);
}

std::optional<FileStatus> status_of_descriptor(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return {};
  return portable_status(status);
}

}  // namespace arc::cli
