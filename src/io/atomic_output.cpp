#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>
#include <tuple>

#include "base/errors.hpp"
#include "io/disk_writer.hpp"
#include "io/output.hpp"
#include "io/platform.hpp"
#include "os/posix/unfinished.hpp"

namespace arc::detail {
namespace {

constexpr mode_t owner_access = 0600;
constexpr mode_t everyones_access = 0666;

/// A name that is removed when it is dropped, or when the work is abandoned.
class TemporaryName {
 public:
  TemporaryName(int directory, std::string name)
      : directory_(directory),
        name_(std::move(name)),
        unfinished_(std::make_unique<Unfinished>(directory, name_)) {}
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() { ::unlinkat(directory_, name_.c_str(), 0); }

  const char* get() const { return name_.c_str(); }
  /// `file` is now open under this name.
  void hold(int file) { unfinished_ = std::make_unique<Unfinished>(directory_, name_, file); }

 private:
  int directory_;
  std::string name_;
  std::unique_ptr<Unfinished> unfinished_;
};

/// In a folder such as /tmp anybody can make a file, and wait for root to write over it.
bool may_be_planted(const struct stat& file, const struct stat& folder) {
  return (folder.st_mode & S_ISVTX) != 0 && (folder.st_mode & (S_IWGRP | S_IWOTH)) != 0 &&
         file.st_uid != folder.st_uid;
}

class AtomicOutput final : public Upload {
 public:
  AtomicOutput(std::string name, AtomicPlace place, const OutputOptions& options)
      : name_(std::move(name)),
        place_(std::move(place)),
        overwrite_(options.overwrite),
        owner_only_(options.owner_only) {
    if (place_.leaf.empty()) throw system_failure("create " + name_, ENOENT);
    open_directory(place_.folder.empty() ? "." : place_.folder);
    if (struct stat old = {}; overwrite_ && ::fstatat(directory_.get(), leaf(), &old, 0) == 0) {
      require_replaceable();
      replaced_ = old;
    }
    file_ = Descriptor(platform::open_unnamed_file(directory_.get(), first_mode()));
    if (file_) {
      take_permissions();
    } else if (::faccessat(directory_.get(), ".", W_OK | X_OK, AT_EACCESS) != 0) {
      open_named_file();  // to fail now, and with the true cause
    }
  }

  void write(Bytes bytes) override {
    if (bytes.empty()) return;
    if (!file_) open_named_file();
    writer_.write(bytes);
  }

  void commit() override {
    if (!file_) open_named_file();
    writer_.sync();
    if (!temporary_) {
      link_unnamed();
      file_.sync(name_);  // for its count of links
    }
    // All that can fail for the file itself comes before it takes the place of an old one.
    file_.close(name_);
    if (temporary_) rename_into_place(temporary_->get());
    temporary_.reset();
    if (can_sync_directory_) sync_directory();
  }

 private:
  const char* leaf() const { return place_.leaf.c_str(); }

  void open_directory(const std::string& path) {
    directory_ = Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory_ && errno == EACCES) {
      directory_ = Descriptor(platform::open_unlistable_directory(path.c_str()));
      can_sync_directory_ = false;
    }
    check_creation(directory_.get());
  }

  void require_replaceable() const {
    if (platform::is_mount_point(directory_.get(), leaf())) {
      throw Error(Code::io, "cannot replace " + name_ + ": it is a mount point",
                  "write under another name, or redirect standard output to it", {}, EBUSY);
    }
    // This cannot remove a file, but Linux first checks all that would forbid it: a sticky folder,
    // a file that is immutable or append-only, and swap.
    if (::unlinkat(directory_.get(), leaf(), AT_REMOVEDIR) != 0 && errno == EPERM) {
      throw system_failure("replace " + name_, EPERM, "write under another name");
    }
  }

  mode_t first_mode() const { return replaced_ || owner_only_ ? owner_access : everyones_access; }

  /// It waits for the first byte, since an empty file cannot always be removed: see
  /// `remove_open_file`.
  void open_named_file() {
    file_ =
        create_new(temporary_.emplace(directory_.get(), place_.temporary_leaf).get(), first_mode());
    check_creation(file_.get());
    temporary_->hold(file_.get());
    take_permissions();
  }

  Descriptor create_new(const char* name, mode_t mode) const {
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    return Descriptor(uninterrupted([&] { return ::openat(directory_.get(), name, flags, mode); }));
  }

  /// Whatever fails here leaves the file private to its owner.
  void take_permissions() {
    if (!replaced_) return;
    const struct stat& old = *replaced_;
    const int file = file_.get();
    const bool shared =
        !owner_only_ && ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0 &&
        platform::copy_access_list((place_.folder + place_.leaf).c_str(), file) == 0;
    ::fchmod(file, old.st_mode & (shared ? everyones_access : owner_access));
    if (::geteuid() != 0 || may_be_planted(old, directory_.status(name_))) return;
    std::ignore = ::fchown(file, old.st_uid, old.st_gid);
  }

  /// Under its own name if that is free, and otherwise under a temporary one.
  void link_unnamed() {
    const int directory = directory_.get();
    const int result = platform::link_unnamed_file(file_.get(), directory, leaf());
    if (result == 0 || errno != EEXIST || !overwrite_) return check_creation(result);
    const char* const temporary = temporary_.emplace(directory, place_.temporary_leaf).get();
    check_creation(platform::link_unnamed_file(file_.get(), directory, temporary));
  }

  void sync_directory() const {
    try {
      directory_.sync(name_);
    } catch (const Error& error) {
      throw Error(
          error.code(), error.what(),
          "the new file is whole and has its name, but a crash may undo that: check the disk", {},
          error.system_error());
    }
  }

  void rename_into_place(const char* from) const {
    const int directory = directory_.get();
    const char* const to = leaf();
    if (overwrite_) return check_creation(::renameat(directory, from, directory, to));
    if (platform::rename_without_replacing(directory, from, to) == 0) return;
    if (::linkat(directory, from, directory, to, 0) == 0) return;
    claim_name();
    if (::renameat(directory, from, directory, to) == 0) return;
    const int failure = errno;
    ::unlinkat(directory, to, 0);
    throw system_failure("create " + name_, failure);
  }

  /// For a filesystem with no hard links either. rclone's mount would store an empty file some time
  /// after it is closed, and so over the output that has by then taken its place.
  void claim_name() const {
    constexpr std::string_view note = "arc is about to put its output here.\n";
    const Descriptor claim = create_new(leaf(), owner_access);
    check_creation(claim.get());
    std::ignore = ::write(claim.get(), note.data(), note.size());
  }

  void check_creation(int result) const {
    if (result >= 0) return;
    throw errno == EEXIST ? already_exists(name_) : system_failure("create " + name_);
  }

  std::string name_;
  AtomicPlace place_;
  bool overwrite_;
  bool owner_only_;
  std::optional<struct stat> replaced_;
  bool can_sync_directory_ = true;
  Descriptor directory_;
  std::optional<TemporaryName> temporary_;
  Descriptor file_;
  DiskWriter writer_{file_, name_, DiskWriter::Kind::unseen};
};

}  // namespace

std::unique_ptr<Upload> create_atomic_output(const std::string& name, AtomicPlace place,
                                             const OutputOptions& options) {
  return std::make_unique<AtomicOutput>(name, std::move(place), options);
}

Error already_exists(const std::string& name) {
  return {Code::usage,
          name + " already exists",
          "add Destination::overwrite to replace it",
          {},
          EEXIST};
}

}  // namespace arc::detail
