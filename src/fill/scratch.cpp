#include "fill/scratch.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "crypto/random.hpp"
#include "fill/directory.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view scratch_prefix = ".arc-fill-";
/// One case only, as FAT tells no difference.
constexpr std::string_view name_digits = "0123456789abcdefghijklmnopqrstuv";
constexpr std::size_t index_digits = 4;
/// The file that names the user's directory in which the run has files.
constexpr const char* visit_record_name = "visiting";
constexpr std::size_t longest_visit_record = 64 * KiB;

/// The finaliser of SplitMix64. The checks guard against accidents, and need not be secret.
std::uint64_t scramble(std::uint64_t value) {
  value += 0x9E3779B97F4A7C15U;
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
  value = (value ^ value >> 27) * 0x94D049BB133111EBU;
  return value ^ value >> 31;
}

RunNames fresh_names() {
  ByteArray<8> token{};
  fill_random(token);
  return RunNames(load_big_endian<std::uint64_t>(token.data()));
}

std::vector<std::string> owned_names(int directory, const RunNames& names) {
  return names_in(directory, [&](const std::string& name, bool) { return names.owns(name); });
}

/// A run names only empty files and, in its own directory, symlinks.
bool remove_if_ours(int directory, const std::string& name, bool or_symlink) {
  struct stat status {};
  if (::fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return errno == ENOENT;
  const bool ours =
      S_ISREG(status.st_mode) ? status.st_size == 0 : or_symlink && S_ISLNK(status.st_mode);
  return ours && ::unlinkat(directory, name.c_str(), 0) == 0;
}

void remove_batch(int scratch, const std::string& name, const RunNames& names) {
  const Descriptor batch = open_below(scratch, name);
  if (!batch) {
    remove_if_ours(scratch, name, true);
    return;
  }
  for (const std::string& entry : owned_names(batch.get(), names)) {
    remove_if_ours(batch.get(), entry, true);
  }
  ::unlinkat(scratch, name.c_str(), AT_REMOVEDIR);
}

/// The record is a line with the scratch directory's name, then a path, then a NUL. It stays until
/// the files that it points to are gone.
void end_recorded_visit(int scratch, const RunNames& names) {
  const Descriptor record(
      ::openat(scratch, visit_record_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!record) return;
  std::string text(longest_visit_record + 1, '\0');
  const ssize_t size = ::pread(record.get(), text.data(), longest_visit_record, 0);
  const std::string heading = names.directory() + "\n";
  if (size != 0) {
    if (!text.starts_with(heading)) return;
    const Descriptor top = open_mount_top(scratch);
    const Descriptor visited = open_below(top.get(), text.c_str() + heading.size());
    if (visited && !remove_visitors(visited.get(), names)) return;
  }
  ::unlinkat(scratch, visit_record_name, 0);
}

/// Whatever is not the run's own stays, and so then does the directory.
bool remove_scratch(int parent, Descriptor scratch, const RunNames& names) {
  end_recorded_visit(scratch.get(), names);
  for (const std::string& name : owned_names(scratch.get(), names)) {
    remove_batch(scratch.get(), name, names);
  }
  // FUSE and NFS hide a deleted file under another name until a moment after it is closed.
  for (int tries = 0; tries < 20; ++tries) {
    {
      const KeptTimes times(parent);
      if (::unlinkat(parent, names.directory().c_str(), AT_REMOVEDIR) == 0) return true;
    }
    if (errno != ENOTEMPTY && errno != EEXIST) return errno == ENOENT;
    std::this_thread::sleep_for(std::chrono::milliseconds(tries));
  }
  return false;
}

void warn_of_scratch(const FillRun& run, const Space& space, const RunNames& names) {
  warn(run.context, "cannot remove " + space.path() + "/" + names.directory() +
                        ": it may hold files that arc did not make");
}

}  // namespace

std::optional<RunNames> RunNames::of_directory(const std::string& name) {
  ByteArray<16> bytes{};
  if (!name.starts_with(scratch_prefix)) return std::nullopt;
  if (!from_hex(name.substr(scratch_prefix.size()), bytes)) return std::nullopt;
  const RunNames names(load_big_endian<std::uint64_t>(bytes.data()));
  return names.directory() == name ? std::optional(names) : std::nullopt;
}

std::string RunNames::directory() const {
  ByteArray<16> bytes{};
  store_big_endian(token_, bytes.data());
  store_big_endian(scramble(~token_), bytes.data() + 8);
  return std::string(scratch_prefix) + to_hex(bytes);
}

std::string RunNames::entry(std::uint32_t index, std::size_t length) const {
  std::string name = ".";
  for (std::size_t place = index_digits; place-- > 0;) name += name_digits[index >> 5 * place & 31];
  for (std::uint64_t check = scramble(token_ ^ scramble(index)); name.size() < length;) {
    name += name_digits[check & 31];
    check = scramble(check);
  }
  return name;
}

bool RunNames::owns(const std::string& name) const {
  if (name.size() < shortest) return false;
  std::uint32_t index = 0;
  for (const char digit : name.substr(1, index_digits)) {
    index = index << 5 | static_cast<std::uint32_t>(name_digits.find(digit) & 31);
  }
  return name == entry(index, name.size());
}

bool remove_visitors(int directory, const RunNames& names) {
  bool all = true;
  for (const std::string& name : owned_names(directory, names)) {
    const KeptTimes times(directory);
    all = remove_if_ours(directory, name, false) && all;
  }
  return all;
}

Scratch::Scratch(FillRun& run, Space& space) : run_(run), space_(space), names_(fresh_names()) {}

Scratch::~Scratch() {
  try {
    remove();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next run removes what is left
  }
}

void Scratch::remove_dead(FillRun& run, const Space& space) {
  const auto is_scratch = [](const std::string& name, bool) {
    return RunNames::of_directory(name).has_value();
  };
  for (const std::string& name : names_in(space.directory(), is_scratch)) {
    Descriptor scratch = open_below(space.directory(), name);
    const std::optional<RunNames> names = RunNames::of_directory(name);
    if (!names || !scratch || ::flock(scratch.get(), LOCK_EX | LOCK_NB) != 0) continue;
    run.begin_step("removing what a killed run left");
    if (!remove_scratch(space.directory(), std::move(scratch), *names)) {
      warn_of_scratch(run, space, *names);
    }
  }
}

bool Scratch::prepare() {
  for (int tries = 0; !directory_; ++tries) {
    const std::string name = names_.directory();
    {
      const KeptTimes times(space_.directory());
      if (::mkdirat(space_.directory(), name.c_str(), 0700) != 0) return false;
    }
    Descriptor made = open_below(space_.directory(), name);
    // Where there are no locks, no other run can take this one for dead either.
    if (made) uninterrupted([&] { return ::flock(made.get(), LOCK_EX); });
    // Before it was locked, another run may have removed it.
    struct stat named {};
    if (made && ::fstatat(space_.directory(), name.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0) {
      directory_ = std::move(made);
    } else if (errno != ENOENT || tries == 3) {
      return false;
    }
  }
  return true;
}

Descriptor Scratch::nameless_file() {
  Descriptor file(open_nameless_in(space_.directory()));
  if (file || errno != EOPNOTSUPP || !prepare()) return file;
  // FUSE learns late of a close, so the last name may still be there.
  const std::string name = names_.entry(RunNames::count - 1 - nameless_files_++ % 4096);
  file = create_file_in(directory_.get(), name);
  if (!file || ::unlinkat(directory_.get(), name.c_str(), 0) == 0) return file;
  // FUSE and NFS give an open file another name instead, for which there may be no room.
  const int error = errno;
  file = {};
  ::unlinkat(directory_.get(), name.c_str(), 0);
  errno = error;
  return {};
}

Descriptor Scratch::add_batch() {
  const std::string name = names_.entry(batches_);
  if (!prepare() || ::mkdirat(directory_.get(), name.c_str(), 0700) != 0) return {};
  ++batches_;
  return open_below(directory_.get(), name);
}

void Scratch::remove_last_batch() {
  if (batches_ != 0) remove_batch(directory_.get(), names_.entry(--batches_), names_);
}

bool Scratch::announce_visit(const std::string& path) {
  if (!prepare()) return false;
  if (!visit_record_) visit_record_ = create_file_in(directory_.get(), visit_record_name);
  const std::string text = names_.directory() + "\n" + path + '\0';
  return visit_record_ && text.size() <= longest_visit_record &&
         ::pwrite(visit_record_.get(), text.data(), text.size(), 0) ==
             static_cast<ssize_t>(text.size());
}

void Scratch::remove() {
  visit_record_ = {};
  batches_ = 0;
  if (directory_ && !remove_scratch(space_.directory(), std::move(directory_), names_)) {
    warn_of_scratch(run_, space_, names_);
  }
}

}  // namespace arc::detail
