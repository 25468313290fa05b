#include "fill/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "fill/platform.hpp"

namespace arc::detail {
namespace {

struct CloseListing {
  void operator()(DIR* listing) const { ::closedir(listing); }
};

bool same_moment(const timespec& first, const timespec& second) {
  return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

}  // namespace

KeptTimes::KeptTimes(int directory, Which which)
    : directory_(directory), which_(which), known_(::fstat(directory, &before_) == 0) {}

KeptTimes::~KeptTimes() {
  const int error = errno;
  struct stat now {};
  if (known_ && ::fstat(directory_, &now) == 0) {
    const bool modified = which_ == Which::both && !same_moment(now.st_mtim, before_.st_mtim);
    std::array<timespec, 2> times = {before_.st_atim, before_.st_mtim};
    if (!modified) times[1].tv_nsec = UTIME_OMIT;
    if (modified || !same_moment(now.st_atim, before_.st_atim))
      ::futimens(directory_, times.data());
  }
  errno = error;
}

std::vector<std::string> names_in(int directory,
                                  const std::function<bool(const std::string&, bool)>& wanted) {
  std::vector<std::string> names;
  const int opened = open_subdirectory(directory, ".");
  if (opened < 0) return names;
  const std::unique_ptr<DIR, CloseListing> listing(::fdopendir(opened));
  if (!listing) {
    ::close(opened);
    return names;
  }
  const KeptTimes times(directory, KeptTimes::Which::access);
  while (const dirent* entry = ::readdir(listing.get())) {
    std::string name = entry->d_name;
    bool maybe_directory = true;
#ifdef DT_DIR
    maybe_directory = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
#endif
    if (name != "." && name != ".." && wanted(name, maybe_directory)) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

Descriptor open_below(int top, const std::string& path) {
  Descriptor at(open_subdirectory(top, "."));
  for (std::size_t start = 0; at && start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    const std::string name = path.substr(start, end - start);
    Descriptor next(open_subdirectory(at.get(), name));
    if (!next) return next;
    if (name == ".." || !same_mount(next.get(), top)) {
      errno = EXDEV;
      return {};
    }
    at = std::move(next);
    start = end + 1;
  }
  return at;
}

Descriptor open_mount_top(int directory) {
  Descriptor at(open_subdirectory(directory, "."));
  while (at) {
    Descriptor parent(open_subdirectory(at.get(), ".."));
    if (!parent || !same_mount(parent.get(), directory) ||
        same_inode(parent.status(".."), at.status("."))) {
      break;
    }
    at = std::move(parent);
  }
  return at;
}

Descriptor create_file_in(int directory, const std::string& name) {
  return Descriptor(::openat(directory, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

}  // namespace arc::detail
