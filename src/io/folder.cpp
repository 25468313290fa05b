#include "io/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>
#include <tuple>

#include "base/errors.hpp"
#include "os/posix/descriptor.hpp"
#include "io/platform.hpp"
#include "os/posix/unfinished.hpp"

namespace arc::detail {
namespace {

const char* folder_path(const std::string& folder) {
  return folder.empty() ? "." : folder.c_str();
}

Descriptor open_listable_folder(const std::string& folder) {
  return Descriptor(::open(folder_path(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

Descriptor open_lock_file(int folder, const char* leaf) {
  constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(::openat(folder, leaf, flags | O_RDWR | O_CREAT, 0666));
  // It may be another user's. Only NFS needs it writable.
  return file ? std::move(file) : Descriptor(::openat(folder, leaf, flags | O_RDONLY));
}

}  // namespace

void rename_in_folder(const std::string& folder, const std::string& from, const std::string& to) {
  if (std::rename((folder + from).c_str(), (folder + to).c_str()) != 0) {
    const int failure = errno;
    throw system_failure("rename " + folder + from + " to " + to, failure);
  }
  if (const Descriptor opened = open_listable_folder(folder)) opened.sync(folder + to);
}

struct LockFile::State {
  Descriptor folder;
  std::string leaf;
  Descriptor file;
  std::optional<Unfinished> unfinished;
  Outcome outcome = Outcome::impossible;

  /// False if the holder before us removed the file between our opening and our locking it.
  bool still_has_its_name() const {
    struct stat named = {};
    if (::fstatat(folder.get(), leaf.c_str(), &named, AT_SYMLINK_NOFOLLOW) != 0) return false;
    return same_inode(named, file.status(leaf));
  }
};

LockFile::LockFile(const std::string& folder, const std::string& leaf)
    : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.leaf = leaf;
  s.folder = open_listable_folder(folder);
  if (!s.folder) s.folder = Descriptor(platform::open_unlistable_directory(folder_path(folder)));
  // Some filesystems have no steady inode numbers, so the tries must end.
  constexpr int most_tries = 8;
  for (int tries = 0; tries < most_tries && s.outcome == Outcome::impossible; ++tries) {
    s.file = open_lock_file(s.folder.get(), leaf.c_str());
    if (!s.file) return;
    if (::flock(s.file.get(), LOCK_EX | LOCK_NB) == 0) {
      if (s.still_has_its_name()) s.outcome = Outcome::held;
    } else if (errno == EWOULDBLOCK) {
      s.outcome = Outcome::taken;
      return;
    }
  }
  // It must not be empty: see `remove_open_file`. A full disk is no reason to go without the lock.
  constexpr std::string_view note = "arc locks this file while it writes an archive.\n";
  if (const struct stat status = s.file.status(leaf); status.st_size == 0 && status.st_nlink == 1) {
    std::ignore = ::write(s.file.get(), note.data(), note.size());
  }
  s.unfinished.emplace(s.folder.get(), leaf, s.file.get());
}

LockFile::~LockFile() {
  if (!state_->unfinished) return;
  state_->unfinished.reset();
  remove_open_file(state_->folder.get(), state_->leaf.c_str(), state_->file.get());
}

LockFile::Outcome LockFile::outcome() const {
  return state_->outcome;
}

}  // namespace arc::detail
