#include "io/tar_files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/resource.h>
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

struct Unfinished {
  std::array<char, UnfinishedPath::max_size + 1> path{};
  std::atomic<bool> is_marked = false;
  bool is_taken = false;

  void remove() const {
    if (is_marked) unlink(path.data());
  }
};

std::array<Unfinished, UnfinishedPath::most_at_once> unfinished;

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
  while (unfinished.at(place_).is_taken) ++place_;
  Unfinished& own = unfinished[place_];
  own.path.at(path.size()) = 0;
  path.copy(own.path.data(), path.size());
  own.is_marked = own.is_taken = true;
}

UnfinishedPath::~UnfinishedPath() {
  Unfinished& own = unfinished[place_];
  own.remove();
  own.is_marked = own.is_taken = false;
}

bool UnfinishedPath::rename_to(const std::string& path) {
  if (std::rename(unfinished[place_].path.data(), path.c_str()) != 0) return false;
  unfinished[place_].is_marked = false;
  return true;
}

void abandon_unfinished_members() noexcept {
  for (const Unfinished& each : unfinished) each.remove();
}

std::optional<Existing> existing_at(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return Existing{S_ISDIR(status.st_mode),
                  S_ISLNK(status.st_mode),
                  {status.st_dev, status.st_ino},
                  static_cast<std::uint64_t>(status.st_size)};
}

std::uint64_t descriptor_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : 0;
}

bool is_superuser() {
  return geteuid() == 0;
}

unsigned modes_allowed() {
  const mode_t mask = umask(0777);
  umask(mask);
  return 0777 & ~mask;
}

bool matches_wildcards(const std::string& pattern, const std::string& path) {
  return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

}  // namespace arc::tar
