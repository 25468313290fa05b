#include "fill/space.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "fill/directory.hpp"

namespace arc::detail {

Space::Space(FillRun& run, std::string path)
    : path_(std::move(path)),
      directory_(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      reserve_(run.options.reserve) {
  if (!directory_) throw system_failure("open " + path_);
  facts_ = examine_filesystem(directory());
  if (is(FilesystemFacts::Kind::other) && ntfs_table_size(open_mount_top(directory()).get()) != 0) {
    facts_.kind = FilesystemFacts::Kind::ntfs;
  }
  const DeviceFacts device = examine_device(facts_.device);
  run.report.target.model = device.model;
  run.report.target.flash = device.flash;
  run.report.target.size = counts().free;

  const Descriptor root(::open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!root || same_filesystem(directory(), root.get())) {
    run.confirm(run.report.target.path + " is on the root filesystem",
                "is a disk not mounted? to fill the root filesystem, add FillOptions::confirm");
  }
  if (reserve_ != 0) sync();
}

SpaceCounts Space::counts() const {
  struct statvfs status {};
  if (::fstatvfs(directory(), &status) != 0) throw system_failure("measure the space in " + path_);
  const std::uint64_t unit = status.f_frsize;
  SpaceCounts counts{std::clamp<std::uint64_t>(unit, 512, 64 * KiB), unit * status.f_blocks,
                     unit * status.f_bfree, unit * status.f_bavail, std::nullopt};
  if (status.f_files != 0) counts.free_inodes = status.f_favail;
  return counts;
}

std::uint64_t Space::capacity() const {
  return std::min(room(), ::geteuid() == 0 ? counts().free : counts().available);
}

std::uint64_t Space::counted_room() const {
  const SpaceCounts now = counts();
  // Writes also take blocks for their own bookkeeping, and btrfs takes those a chunk at a time.
  std::uint64_t margin = MiB;
  if (is(FilesystemFacts::Kind::btrfs)) margin += 2 * std::min(now.total / 10, GiB);
  const std::uint64_t beyond_reserve = now.available - std::min(now.available, reserve_);
  return (beyond_reserve - std::min(beyond_reserve, margin)) / now.block * now.block;
}

std::uint64_t Space::room() const {
  return reserve_ == 0 ? Range::to_end : std::min(unsynced_room_, counted_room());
}

void Space::sync() {
  const int error = sync_filesystem(directory());
  // Each file is synced by itself too, and that tells whose data found no room.
  if (error != 0 && !means_no_room(error)) throw system_failure("sync " + path_, error);
  if (reserve_ == 0) return;
  const std::uint64_t room = counted_room();
  unsynced_room_ = room - room / (256 * MiB) * MiB;  // checksums grow with the data
}

Error Space::nothing_to_fill() const {
  if (reserve_ == 0) {
    return system_failure("fill " + path_, ENOSPC, "this user has no free space there");
  }
  return {
      Code::io,
      "nothing to fill in " + path_ + ": only " + readable_size(counts().available) + " is free",
      "give a smaller FillOptions::reserve"};
}

}  // namespace arc::detail
