#include "io/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <limits>
#include <mutex>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "os/posix/descriptor.hpp"
#include "io/disk_reader.hpp"
#include "io/platform.hpp"
#include "io/unseekable.hpp"

namespace arc::detail {
namespace {

constexpr std::uint64_t largest_file_offset = std::numeric_limits<off_t>::max();

Descriptor open_existing(const std::string& path, File::Access access) {
  if (path == "-") return Descriptor::duplicate(STDIN_FILENO);
  const bool update = access == File::Access::update;
  if (const auto inherited = inherited_descriptor(path); inherited && !update) {
    return Descriptor::duplicate(*inherited);
  }
  const int flags = (update ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOCTTY;
  return Descriptor(uninterrupted([&] { return ::open(path.c_str(), flags); }));
}

/// Files in /proc and /sys pass for regular, but do not end where their size says.
bool has_true_size(int descriptor, const struct stat& status) {
  if (status.st_blocks > 0) return true;
  std::array<char, 2> probe{};
  const off_t last_bytes = status.st_size > 0 ? 1 : 0;
  return uninterrupted([&] {
           return ::pread(descriptor, probe.data(), probe.size(), status.st_size - last_bytes);
         }) == last_bytes;
}

bool same_storage(const struct stat& own, const struct stat& other) {
  if (S_ISBLK(own.st_mode)) return S_ISBLK(other.st_mode) && other.st_rdev == own.st_rdev;
  return S_ISREG(own.st_mode) && same_inode(own, other);
}

}  // namespace

/// The file as something that is read through once.
class File::Input final : public RandomAccess {
 public:
  explicit Input(File& file) : file_(file) {}

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    std::call_once(begun_, [this] { first_stamp_ = stamp(); });
    return file_.read_at(offset, out);
  }
  std::uint64_t size() const override { return file_.size(); }
  std::uint64_t position() const override { return file_.position(); }
  void skip(std::uint64_t count) override { file_.skip(count); }
  std::string name() const override { return file_.name(); }
  bool is_stored_at(const std::string& path) const override { return file_.is(path); }
  bool has_changed() const override { return first_stamp_ && first_stamp_ != stamp(); }

 private:
  // Not the inode's time of change, which a new link or name also moves.
  using Stamp = std::pair<std::uint64_t, std::uint64_t>;
  Stamp stamp() const;

  File& file_;
  mutable std::once_flag begun_;
  mutable std::optional<Stamp> first_stamp_;
};

struct File::State {
  State(File& file, Descriptor opened, std::string shown_name)
      : descriptor(std::move(opened)), input(file) {
    const int failure = errno;
    name = std::move(shown_name);
    if (!descriptor) throw system_failure("open " + name, failure);
    status = descriptor.status(name);
    if (S_ISDIR(status.st_mode)) {
      throw system_failure("read " + name, EISDIR, "name a file, or pipe the directory from tar");
    }
    const int number = descriptor.get();
    if ((::fcntl(number, F_GETFL) & O_ACCMODE) == O_WRONLY) {
      throw system_failure("read " + name, EBADF);
    }
    const off_t start = ::lseek(number, 0, SEEK_CUR);
    if (start >= 0 && S_ISBLK(status.st_mode)) {
      status.st_size = ::lseek(number, 0, SEEK_END);
      if (status.st_size < 0 || ::lseek(number, start, SEEK_SET) < 0) {
        throw system_failure("find the size of " + name);
      }
    } else if (start < 0 || !S_ISREG(status.st_mode) || !has_true_size(number, status)) {
      stream.emplace(number, status.st_mode, name);
      return;
    }
    origin = start;
    disk.emplace(descriptor, status);
  }

  /// The bytes that an offset of the system can address.
  std::uint64_t room_after(std::uint64_t offset) const {
    return largest_file_offset - origin - std::min(offset, largest_file_offset - origin);
  }

  void require_seeking() const {
    if (stream) throw system_failure("seek in " + name, ESPIPE);
  }

  Descriptor descriptor;
  std::string name;
  struct stat status = {};
  std::optional<UnseekableReader> stream;
  std::optional<DiskReader> disk;
  Input input;
  std::uint64_t origin = 0;
  std::uint64_t position = 0;
};

File::Input::Stamp File::Input::stamp() const {
  if (!file_.is_device()) return {file_.modified(), file_.size()};
  return {platform::changed_sectors(file_.state_->descriptor.get()), file_.size()};
}

File::File(const std::string& path, Access access) {
  std::string name = path == "-" ? "standard input" : path;
  state_ = std::make_unique<State>(*this, open_existing(path, access), std::move(name));
}

File::File(int descriptor, std::string name)
    : state_(std::make_unique<State>(*this, Descriptor::duplicate(descriptor), std::move(name))) {}

File::~File() {
  // Whoever shares the descriptor goes on from where the reading stopped.
  if (seekable() && state_->position > 0) {
    ::lseek(state_->descriptor.get(), static_cast<off_t>(state_->origin + state_->position),
            SEEK_SET);
  }
}

const std::string& File::name() const {
  return state_->name;
}

bool File::seekable() const {
  return !state_->stream;
}

bool File::is_device() const {
  return S_ISBLK(state_->status.st_mode) || S_ISCHR(state_->status.st_mode);
}

bool File::is_writable_disk() const {
  return S_ISBLK(state_->status.st_mode) && !platform::is_read_only_disk(state_->descriptor.get());
}

std::size_t File::read(MutableBytes out) {
  auto& stream = state_->stream;
  const std::size_t count =
      stream ? stream->read(out) : state_->input.read_at(state_->position, out);
  state_->position += count;
  return count;
}

void File::pass_bad_blocks() {
  if (auto& stream = state_->stream) stream->pass_bad_blocks();
}

void File::cancel() noexcept {
  if (auto& stream = state_->stream) stream->cancel();
}

RandomAccess* File::random_access() {
  return seekable() ? &state_->input : nullptr;
}

std::uint64_t File::position() const {
  return state_->position;
}

void File::skip(std::uint64_t count) {
  state_->require_seeking();
  state_->position += std::min(count, state_->room_after(state_->position));
}

std::size_t File::read_at(std::uint64_t offset, MutableBytes out) const {
  state_->require_seeking();
  out = out.first(at_most(state_->room_after(offset), out.size()));
  const std::int64_t count = state_->disk->read(state_->origin + offset, out);
  if (count >= 0) return static_cast<std::size_t>(count);
  const int failure = errno;
  throw system_failure("read " + name() + " at byte " + std::to_string(offset), failure);
}

std::uint64_t File::size() const {
  state_->require_seeking();
  const bool device = S_ISBLK(state_->status.st_mode);
  const std::uint64_t end = (device ? state_->status : state_->descriptor.status(name())).st_size;
  return end - std::min(end, state_->origin);
}

std::uint64_t File::modified() const {
  if (!S_ISREG(state_->status.st_mode)) return 0;
  const timespec time = state_->descriptor.status(name()).st_mtim;
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

bool File::is(const std::string& path) const {
  struct stat other = {};
  return ::stat(path.c_str(), &other) == 0 && same_storage(state_->status, other);
}

bool File::is(const File& other) const {
  return same_storage(state_->status, other.state_->status) &&
         state_->origin == other.state_->origin;
}

void File::write_at(std::uint64_t offset, Bytes bytes) {
  state_->require_seeking();
  state_->descriptor.write_at(state_->origin + offset, bytes, name());
  forget_read_ahead();
}

void File::forget_read_ahead() const {
  if (state_->disk) state_->disk->forget();
}

void File::truncate(std::uint64_t size) {
  const auto end = static_cast<off_t>(state_->origin + size);
  if (uninterrupted([&] { return ::ftruncate(state_->descriptor.get(), end); }) != 0) {
    throw system_failure("write " + name());
  }
}

void File::restore_modified() {
  if (is_device()) return;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, state_->status.st_mtim}};
  ::futimens(state_->descriptor.get(), times.data());
}

void File::sync() {
  state_->descriptor.sync(name());
}

void File::lock() {
  if (::flock(state_->descriptor.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw system_failure("lock " + name());
  throw Error(Code::io, "another process is changing " + name(), "try again when it has finished",
              {}, EWOULDBLOCK);
}

std::size_t read_fully(Source& source, MutableBytes out) {
  std::size_t done = 0;
  while (done < out.size()) {
    const std::size_t count = source.read(out.subspan(done));
    if (count == 0) break;
    done += count;
  }
  return done;
}

}  // namespace arc::detail
