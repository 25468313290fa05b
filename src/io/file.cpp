#include "io/file.hpp"

#include <array>
#include <limits>
#include <mutex>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "io/disk_reader.hpp"
#include "io/tape.hpp"
#include "os/disk.hpp"

namespace arc::detail {
namespace {

constexpr std::uint64_t largest_file_offset = std::numeric_limits<std::int64_t>::max();

os::File open_existing(const std::string& path, File::Access access) {
  if (path == "-") return os::File::inherited(os::standard_input);
  if (access == File::Access::update) return os::File::open(path, os::Access::update);
  const std::optional<int> number = os::inherited_number(path);
  return number ? os::File::inherited(*number) : os::File::open(path, os::Access::read);
}

/// Files in /proc and /sys pass for regular, but do not end where their size says.
bool has_true_size(const os::File& file, const os::Status& status) {
  if (status.stored > 0) return true;
  std::array<std::uint8_t, 2> probe{};
  const std::size_t last_bytes = status.size > 0 ? 1 : 0;
  const os::Transfer read = file.read_once_at(status.size - last_bytes, probe);
  return !read.failure && read.count == last_bytes;
}

bool same_storage(const os::Status& own, const os::Status& other) {
  return (own.kind == os::FileKind::disk || own.kind == os::FileKind::regular) &&
         own.is_same_file(other);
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
  State(File& owner, os::File opened, std::string shown_name)
      : file(std::move(opened)), name(std::move(shown_name)), input(owner) {
    if (!file) throw system_failure("open " + name, file.failure());
    status = file.examine(name);
    if (is(os::FileKind::folder)) {
      throw system_failure("read " + name, EISDIR, "name a file, or pipe the directory from tar");
    }
    if (!file.allows(os::Access::read)) throw system_failure("read " + name, EBADF);
    const std::optional<std::uint64_t> start = file.position();
    if (start && is(os::FileKind::disk)) {
      const std::optional<std::uint64_t> end = file.seek_to_end();
      if (!end || file.seek(*start)) throw system_failure("find the size of " + name, ESPIPE);
      status.size = *end;
    } else if (!start || !is(os::FileKind::regular) || !has_true_size(file, status)) {
      stream = file.as_stream(name);
      if (is(os::FileKind::character_device) && !file.is_terminal()) {
        blocks.emplace([this](MutableBytes room) { return stream->read(room); });
      }
      return;
    }
    origin = *start;
    disk.emplace(file, status);
  }

  bool is(os::FileKind kind) const { return status.kind == kind; }

  /// The bytes that an offset of the system can address.
  std::uint64_t room_after(std::uint64_t offset) const {
    return largest_file_offset - origin - std::min(offset, largest_file_offset - origin);
  }

  void require_seeking() const {
    if (stream) throw system_failure("seek in " + name, ESPIPE);
  }

  os::File file;
  std::string name;
  os::Status status;
  std::unique_ptr<Source> stream;
  std::optional<TapeReader> blocks;  ///< between a device's stream and its reader
  std::optional<DiskReader> disk;
  Input input;
  std::uint64_t origin = 0;
  std::uint64_t position = 0;
};

File::Input::Stamp File::Input::stamp() const {
  if (!file_.is_device()) return {file_.modified(), file_.size()};
  return {os::changed_sectors(file_.state_->file), file_.size()};
}

File::File(const std::string& path, Access access) {
  std::string name = path == "-" ? "standard input" : path;
  state_ = std::make_unique<State>(*this, open_existing(path, access), std::move(name));
}

File::File(int number, std::string name)
    : state_(std::make_unique<State>(*this, os::File::inherited(number), std::move(name))) {}

File::~File() {
  // Whoever shares the position goes on from where the reading stopped.
  if (seekable() && state_->position > 0) state_->file.seek(state_->origin + state_->position);
}

const std::string& File::name() const {
  return state_->name;
}

bool File::seekable() const {
  return !state_->stream;
}

bool File::is_device() const {
  return state_->is(os::FileKind::disk) || state_->is(os::FileKind::character_device);
}

bool File::is_writable_disk() const {
  return state_->is(os::FileKind::disk) && !os::is_read_only_disk(state_->file);
}

std::size_t File::read(MutableBytes out) {
  State& state = *state_;
  const std::size_t count = !state.stream ? state.input.read_at(state.position, out)
                            : state.blocks && !out.empty() ? state.blocks->read(out)
                                                           : state.stream->read(out);
  state_->position += count;
  return count;
}

void File::pass_bad_blocks() {
  if (auto& blocks = state_->blocks) blocks->pass_bad_blocks();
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
  const auto [count, failure] = state_->disk->read(state_->origin + offset, out);
  if (!failure) return count;
  throw system_failure("read " + name() + " at byte " + std::to_string(offset), failure);
}

std::uint64_t File::size() const {
  state_->require_seeking();
  const bool device = state_->is(os::FileKind::disk);
  const std::uint64_t end = (device ? state_->status : state_->file.examine(name())).size;
  return end - std::min(end, state_->origin);
}

std::uint64_t File::modified() const {
  if (!state_->is(os::FileKind::regular)) return 0;
  const os::Time time = state_->file.examine(name()).modified;
  return static_cast<std::uint64_t>(time.seconds) * 1'000'000'000 + time.nanoseconds;
}

bool File::is(const std::string& path) const {
  return same_storage(state_->status, os::examine(path));
}

bool File::is(const File& other) const {
  return same_storage(state_->status, other.state_->status) &&
         state_->origin == other.state_->origin;
}

void File::write_at(std::uint64_t offset, Bytes bytes) {
  state_->require_seeking();
  state_->file.write_at(state_->origin + offset, bytes, name());
  forget_read_ahead();
}

void File::forget_read_ahead() const {
  if (state_->disk) state_->disk->forget();
}

void File::truncate(std::uint64_t size) {
  const std::error_code failure = state_->file.resize(state_->origin + size);
  if (failure) throw system_failure("write " + name(), failure);
}

void File::restore_modified() {
  if (!is_device()) state_->file.set_times(std::nullopt, state_->status.modified);
}

void File::sync() {
  state_->file.sync(name());
}

void File::lock() {
  const std::error_code failure = state_->file.try_lock();
  if (!failure) return;
  if (failure != std::errc::operation_would_block) throw system_failure("lock " + name(), failure);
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
