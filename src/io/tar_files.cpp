#include "io/tar_files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "arc/error.hpp"

namespace arc::tar {
namespace {

std::array<char, UnfinishedPath::max_size + 1> unfinished_path;
std::atomic<bool> has_unfinished_path = false;

Error temporary_file_failure(const std::string& action) {
  const int number = errno;
  return {Code::io, "cannot " + action + ": " + std::generic_category().message(number)};
}

}  // namespace

NamelessFile::NamelessFile() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string name = folder + "/arc-index-XXXXXX";
  descriptor_ = mkstemp(name.data());
  if (descriptor_ < 0) throw temporary_file_failure("make a file in " + folder);
  unlink(name.c_str());
  fcntl(descriptor_, F_SETFD, FD_CLOEXEC);
}

NamelessFile::~NamelessFile() {
  close(descriptor_);
}

void NamelessFile::write(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw temporary_file_failure("write a temporary file");
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

int NamelessFile::rewound() const {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) throw temporary_file_failure("read a temporary file");
  return descriptor_;
}

UnfinishedPath::UnfinishedPath(const std::string& path) {
  unfinished_path.at(path.size()) = 0;
  path.copy(unfinished_path.data(), path.size());
  has_unfinished_path = true;
}

UnfinishedPath::~UnfinishedPath() {
  abandon_unfinished_member();
  has_unfinished_path = false;
}

bool UnfinishedPath::rename_to(const std::string& path) {
  if (std::rename(unfinished_path.data(), path.c_str()) != 0) return false;
  has_unfinished_path = false;
  return true;
}

void abandon_unfinished_member() noexcept {
  if (has_unfinished_path) unlink(unfinished_path.data());
}

std::optional<Existing> existing_at(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return Existing{S_ISDIR(status.st_mode),
                  S_ISLNK(status.st_mode),
                  {status.st_dev, status.st_ino},
                  static_cast<std::uint64_t>(status.st_size)};
}

bool is_superuser() {
  return geteuid() == 0;
}

bool matches_wildcards(const std::string& pattern, const std::string& path) {
  return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

}  // namespace arc::tar
