#include <unistd.h>

#include <array>

#include "base/errors.hpp"
#include "fill/directory.hpp"
#include "fill/steps.hpp"

namespace arc::detail {
namespace {

/// A name covers only a slot that it fits, and leaves the rest of it. These lengths fill their
/// entries to the last byte on xfs and ext4, and between them leave the least.
constexpr std::array<std::size_t, 4> slot_name_lengths = {RunNames::shortest, 20, 28, 36};
/// What an entry takes beside its name, at the least.
constexpr std::size_t slot_overhead = 8;

/// Only its owner can put a directory's times back. Nobody can in one that is append-only, from
/// which arc's files could never be removed either.
bool can_leave_as_found(const Descriptor& directory, const struct stat& status) {
  if (::geteuid() != 0 && ::geteuid() != status.st_uid) return false;
  const std::array<timespec, 2> times = {status.st_atim, timespec{0, UTIME_OMIT}};
  return ::futimens(directory.get(), times.data()) == 0 || errno != EPERM;
}

class SlotWalk {
 public:
  explicit SlotWalk(const FillSite& site)
      : site_(site), top_(open_mount_top(site.space.directory())) {}

  void run() {
    site_.run.begin_step("reusing name slots in directories");
    for (pending_ = {""}; !pending_.empty();) {
      site_.run.show_share(std::nullopt);
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      const Descriptor directory = open_below(top_.get(), path);
      if (directory) {
        list_subdirectories(directory.get(), path);
        if (!visit(directory, path)) ++skipped_;
      } else if (errno != EXDEV && errno != ENOTDIR && errno != ELOOP && errno != ENOENT) {
        ++skipped_;
      }
    }
    if (skipped_ == 0) return;
    site_.run.caveat("directories", "deleted names may remain in " + std::to_string(skipped_) +
                                        " of the directories: others own them, or arc could not "
                                        "write there");
  }

 private:
  void list_subdirectories(int directory, const std::string& path) {
    const auto wanted = [](const std::string& name, bool maybe_directory) {
      return maybe_directory && !RunNames::of_directory(name);
    };
    for (const std::string& name : names_in(directory, wanted))
      pending_.push_back(path.empty() ? name : path + "/" + name);
  }

  bool visit(const Descriptor& directory, const std::string& path) {
    const struct stat before = directory.status(path);
    if (!can_leave_as_found(directory, before)) return false;
    if (!site_.scratch.announce_visit(path)) return false;
    // The first length finds how much room there is, by making the directory grow.
    std::uint64_t room = static_cast<std::uint64_t>(before.st_size) + 2 * block_;
    for (const std::size_t length : slot_name_lengths) {
      const std::optional<std::uint64_t> count = occupy(directory, path, length, room);
      if (!remove_visitors(directory.get(), site_.scratch.names())) {
        throw system_failure("remove arc's empty files from " + path + " on " + site_.space.path());
      }
      if (!count) return false;
      if (length == RunNames::shortest) room = *count * slot_size(length);
    }
    return true;
  }

  /// NTFS does not show that a directory has grown, and its table of files never shrinks again.
  std::size_t slot_size(std::size_t length) const {
    return site_.space.is(FilesystemFacts::Kind::ntfs) ? 82 + 2 * length : length + slot_overhead;
  }

  /// Creates files until they take `room` bytes or the directory grows, and returns how many.
  std::optional<std::uint64_t> occupy(const Descriptor& directory, const std::string& path,
                                      std::size_t length, std::uint64_t room) {
    const struct stat before = directory.status(path);
    const std::uint64_t most = std::min<std::uint64_t>(room / slot_size(length), RunNames::count);
    std::uint32_t count = 0;
    while (count < most) {
      site_.run.show_share(std::nullopt);
      {
        const KeptTimes times(directory.get());
        const std::string name = site_.scratch.names().entry(count++, length);
        if (site_.space.room() == 0 || !create_file_in(directory.get(), name)) return std::nullopt;
      }
      const struct stat now = directory.status(path);
      if (now.st_size > before.st_size && now.st_blocks > before.st_blocks) break;
    }
    return count;
  }

  FillSite site_;
  Descriptor top_;
  std::uint64_t block_ = site_.space.counts().block;
  std::vector<std::string> pending_;
  std::uint64_t skipped_ = 0;
};

}  // namespace

void reuse_name_slots(const FillSite& site) {
  SlotWalk(site).run();
  site.scratch.remove();
  site.space.sync();
}

}  // namespace arc::detail
