#include "storage/local_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "io/descriptor.hpp"
#include "io/disk_writer.hpp"
#include "io/platform.hpp"
#include "io/unfinished.hpp"
#include "io/unseekable.hpp"
#include "storage/names.hpp"

namespace arc::detail {
namespace {

constexpr mode_t owner_access = 0600;
constexpr mode_t everyones_access = 0666;

/// A device, a pipe or an inherited descriptor, none of which can be replaced in one step.
class DirectOutput final : public Upload {
 public:
  DirectOutput(Descriptor file, const std::string& name) : file_(std::move(file)) {
    if (!file_) throw system_failure("write " + name);
    if ((::fcntl(file_.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) {
      throw system_failure("write " + name, EBADF);
    }
    name_ = name;
    type_ = file_.status(name).st_mode;
    if (S_ISFIFO(type_)) platform::enlarge_pipe(file_.get());
  }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      const std::size_t count =
          S_ISCHR(type_) ? std::min(bytes.size(), largest_tape_block) : bytes.size();
      file_.write(bytes.first(count), name_);
      if (S_ISBLK(type_)) write_back_.add(file_, count);
      bytes = bytes.subspan(count);
    }
  }

  void commit() override {
    if (S_ISBLK(type_)) file_.sync(name_);
    file_.close(name_);
  }

 private:
  Descriptor file_;
  std::string name_;
  mode_t type_ = 0;
  WriteBack write_back_;
};

/// A name that is removed when it is dropped, or when the work is abandoned.
class TemporaryName {
 public:
  TemporaryName(int directory, const std::string& leaf)
      : directory_(directory), name_(temporary_leaf(leaf)), unfinished_(directory, name_) {}
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() { ::unlinkat(directory_, name_.c_str(), 0); }

  const char* get() const { return name_.c_str(); }

 private:
  int directory_;
  std::string name_;
  Unfinished unfinished_;
};

/// A regular file, written without its name and given the name when it is whole.
class AtomicOutput final : public Upload {
 public:
  /// `path` is `name` with its links followed, and `old` what is there now.
  AtomicOutput(std::string name, const std::string& path, const std::optional<struct stat>& old,
               const OutputOptions& options)
      : name_(std::move(name)), overwrite_(options.overwrite) {
    const PathParts parts = split_path(path);
    leaf_ = parts.leaf;
    if (leaf_.empty()) throw system_failure("create " + name_, ENOENT);
    open_directory(parts.folder.empty() ? "." : parts.folder);
    open_file(old || options.owner_only ? owner_access : everyones_access);
    if (old) take_permissions_of(path, *old, options.owner_only);
  }

  void write(Bytes bytes) override { writer_.write(bytes); }

  void commit() override {
    writer_.finish();
    file_.sync(name_);
    if (temporary_) {
      file_.close(name_);
      rename_into_place(temporary_->get());
    } else {
      link_unnamed();
      file_.sync(name_);  // for its count of links
      file_.close(name_);
    }
    temporary_.reset();
    if (can_sync_directory_) directory_.sync(name_);
  }

 private:
  void open_directory(const std::string& path) {
    directory_ = Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory_ && errno == EACCES) {
      directory_ = Descriptor(platform::open_unlistable_directory(path.c_str()));
      can_sync_directory_ = false;
    }
    check_creation(directory_.get());
  }

  void open_file(mode_t mode) {
    file_ = Descriptor(platform::open_unnamed_file(directory_.get(), mode));
    if (file_) return;
    file_ = create_new(temporary_.emplace(directory_.get(), leaf_).get(), mode);
    check_creation(file_.get());
  }

  Descriptor create_new(const char* leaf, mode_t mode) const {
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    return Descriptor(uninterrupted([&] { return ::openat(directory_.get(), leaf, flags, mode); }));
  }

  /// Whatever fails here leaves the file private to its owner.
  void take_permissions_of(const std::string& path, const struct stat& old, bool owner_only) {
    const int file = file_.get();
    const bool shared = !owner_only && ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0 &&
                        platform::copy_access_list(path.c_str(), file) == 0;
    ::fchmod(file, old.st_mode & (shared ? everyones_access : owner_access));
  }

  void link_unnamed() {
    const int directory = directory_.get();
    const int result = platform::link_unnamed_file(file_.get(), directory, leaf_.c_str());
    if (result == 0 || errno != EEXIST || !overwrite_) return check_creation(result);
    const char* const temporary = temporary_.emplace(directory, leaf_).get();
    check_creation(platform::link_unnamed_file(file_.get(), directory, temporary));
    rename_into_place(temporary);
  }

  void rename_into_place(const char* from) const {
    const int directory = directory_.get();
    const char* const to = leaf_.c_str();
    if (overwrite_) return check_creation(::renameat(directory, from, directory, to));
    if (platform::rename_without_replacing(directory, from, to) == 0) return;
    if (::linkat(directory, from, directory, to, 0) == 0) return;
    // With no hard links either, an empty file claims the name for a moment.
    check_creation(create_new(to, owner_access).get());
    if (::renameat(directory, from, directory, to) == 0) return;
    const int failure = errno;
    ::unlinkat(directory, to, 0);
    throw system_failure("create " + name_, failure);
  }

  void check_creation(int result) const {
    if (result >= 0) return;
    throw errno == EEXIST ? already_exists(name_) : system_failure("create " + name_);
  }

  std::string name_;
  std::string leaf_;
  bool overwrite_;
  bool can_sync_directory_ = true;
  Descriptor directory_;
  std::optional<TemporaryName> temporary_;
  Descriptor file_;
  DiskWriter writer_{file_, name_};
};

/// Where the links at the end of `path` lead, whether or not anything is there.
std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !inherited_descriptor(path); ++links) {
    std::string target(PATH_MAX, '\0');
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    target.resize(length);
    path = target.starts_with('/') ? target : split_path(path).folder + target;
  }
  return path;
}

Descriptor open_special_file(const std::string& path, mode_t type) {
  // O_EXCL makes Linux refuse a block device that is mounted.
  const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | (S_ISBLK(type) ? O_EXCL : 0);
  return Descriptor(uninterrupted([&] { return ::open(path.c_str(), flags); }));
}

}  // namespace

std::unique_ptr<Upload> create_local_output(const std::string& name, const OutputOptions& options) {
  if (name == "-") {
    const std::string shown = "standard output";
    return std::make_unique<DirectOutput>(Descriptor::duplicate(STDOUT_FILENO), shown);
  }
  const std::string path = follow_links(name);
  if (const auto inherited = inherited_descriptor(path)) {
    return std::make_unique<DirectOutput>(Descriptor::duplicate(*inherited), name);
  }
  // Asking by `name` leaves it to the system to refuse links that it does not trust.
  struct stat old = {};
  if (::stat(name.c_str(), &old) != 0) {
    if (errno != ENOENT) throw system_failure("create " + name);
    return std::make_unique<AtomicOutput>(name, path, std::nullopt, options);
  }
  if (S_ISDIR(old.st_mode)) throw system_failure("write " + name, EISDIR, "name a file inside it");
  if ((S_ISREG(old.st_mode) || S_ISBLK(old.st_mode)) && !options.overwrite) {
    throw already_exists(name);
  }
  if (S_ISREG(old.st_mode)) return std::make_unique<AtomicOutput>(name, path, old, options);
  return std::make_unique<DirectOutput>(open_special_file(name, old.st_mode), name);
}

}  // namespace arc::detail
