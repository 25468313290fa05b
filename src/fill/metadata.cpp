#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "fill/directory.hpp"
#include "fill/steps.hpp"

namespace arc::detail {
namespace {

using FilesystemKind = FilesystemFacts::Kind;

constexpr std::uint32_t batch_entries = 1024;
/// xfs allows 1024 bytes. The target of a symlink is metadata, so it goes through the journal.
constexpr std::size_t long_link = 1000;

/// What to create: empty files, or symlinks with a target of this length.
struct EntryShape {
  std::size_t name;
  std::size_t link;
};

/// A step that is known to find old names and contents runs to its end. A guess gets a time limit.
std::optional<double> share_unless(bool knows_work) {
  return knows_work ? std::nullopt : std::optional(0.02);
}

/// Free space is of no use to others without some inodes.
bool reserve_is_near(const FillSite& site) {
  constexpr std::uint64_t inodes_to_leave = 1024;
  if (site.run.options.reserve == 0) return false;
  return site.space.room() == 0 ||
         site.space.counts().free_inodes.value_or(Range::to_end) <= inodes_to_leave;
}

/// Makes one batch of entries, and returns how many it could. It stops, as if for lack of room,
/// once there are `enough`.
std::uint32_t create_batch(const FillSite& site, EntryShape shape, bool sync,
                           const std::function<bool()>& enough = {}) {
  const Descriptor batch = site.scratch.add_batch();
  const std::string target(shape.link, 'x');
  std::uint32_t count = 0;
  for (; batch && count < batch_entries; ++count) {
    if (reserve_is_near(site) || (enough && enough())) {
      errno = ENOSPC;
      break;
    }
    const std::string name = site.scratch.names().entry(count, shape.name);
    if (shape.link == 0 ? !create_file_in(batch.get(), name)
                        : ::symlinkat(target.c_str(), batch.get(), name.c_str()) != 0) {
      break;
    }
  }
  const int error = errno;
  if (sync && count != 0 && ::fsync(batch.get()) != 0 && errno == EIO) {
    throw system_failure("sync " + site.space.path());
  }
  errno = error;
  return count;
}

/// FAT and exFAT, also through FUSE, have neither symlinks, inodes nor a journal.
bool lacks_symlinks(const FillSite& site) {
  const Descriptor batch = site.scratch.add_batch();
  const bool lacks = batch &&
                     ::symlinkat("x", batch.get(), site.scratch.names().entry(0).c_str()) != 0 &&
                     (errno == EPERM || errno == ENOSYS || errno == EOPNOTSUPP);
  if (batch) site.scratch.remove_last_batch();
  return lacks;
}

/// The entries that take every free inode that may hold something old. Free space that only
/// becomes inodes on demand has been overwritten already.
std::pair<std::uint64_t, EntryShape> plan_inodes(const Space& space) {
  if (space.is(FilesystemKind::btrfs)) {
    const std::uint64_t spare = examine_filesystem(space.directory()).spare_metadata;
    return {spare != 0 ? spare / long_link : Range::to_end, {RunNames::longest, long_link}};
  }
  if (space.is(FilesystemKind::xfs)) {
    // A small directory lives in its inode, and only something as long covers it.
    const std::uint64_t spare = examine_filesystem(space.directory()).spare_inodes;
    return {spare != 0 ? spare : Range::to_end, {RunNames::shortest, 330}};
  }
  if (space.is(FilesystemKind::ntfs)) {
    constexpr std::uint64_t least_record = 1024;
    const std::uint64_t table = ntfs_table_size(open_mount_top(space.directory()).get());
    return {table / least_record, {RunNames::shortest, 0}};
  }
  return {space.counts().free_inodes.value_or(Range::to_end), {RunNames::shortest, 0}};
}

void reuse_inodes(const FillSite& site) {
  const auto [wanted, shape] = plan_inodes(site.space);
  // These tell how many were ever in use. ext4 does not, and may have hundreds of millions.
  const bool knows_work = wanted != Range::to_end && (site.space.is(FilesystemKind::btrfs) ||
                                                      site.space.is(FilesystemKind::xfs) ||
                                                      site.space.is(FilesystemKind::ntfs));
  BoundedStep step(site.run, "inode-step", "reusing free inodes", share_unless(knows_work));
  // NTFS never shrinks its table, which it extends once every record is in use.
  const Descriptor top = open_mount_top(site.space.directory());
  const std::uint64_t table = ntfs_table_size(top.get());
  const auto table_grew = [&] { return table != 0 && ntfs_table_size(top.get()) > table; };
  for (std::uint64_t made = 0; made < wanted && step.may_go_on(made, wanted);
       made += batch_entries + 1) {
    if (create_batch(site, shape, false, table_grew) == batch_entries) continue;
    const int error = errno;
    if (table_grew()) break;
    if (error != ENOSPC) {
      step.stop_early(system_failure("create a file", error).what());
    } else if (site.run.options.reserve != 0) {
      step.stop_early("FillOptions::reserve keeps some of them free");
    } else if (site.space.is(FilesystemKind::ext) && site.space.counts().free_inodes > 0U) {
      step.stop_early("there is no room for their names");
    }
    break;
  }
  site.space.sync();
}

/// From the superblock, which only root can read as a rule. 0 if it does not tell.
std::uint64_t recorded_ext_journal_size(const Space& space) {
  const std::string name = std::filesystem::path(space.facts().device).filename();
  const Descriptor device(::open(("/dev/" + name).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  ByteArray<1024> super{};
  if (!device || ::pread(device.get(), super.data(), super.size(), 1024) != 1024) return 0;
  const auto field = [&](std::size_t at) { return load_little_endian<std::uint32_t>(&super[at]); };
  // s_magic, and then the journal inode's size at the end of s_jnl_blocks.
  if ((field(0x38) & 0xFFFF) != 0xEF53) return 0;
  return std::uint64_t{field(0x148)} << 32 | field(0x14C);
}

std::uint64_t journal_size(const FillSite& site) {
  const Space& space = site.space;
  std::uint64_t size = space.facts().journal_size;
  if (space.is(FilesystemKind::ext)) size = recorded_ext_journal_size(space);
  if (size != 0) return size;
  if (space.is(FilesystemKind::ext) && has_ext_journal(space.facts().device)) {
    site.run.caveat("journal-size",
                    "arc could not read the size of the journal: if it is larger than the default, "
                    "old names may remain in it; run the fill as root to be sure");
  }
  // No default of mke2fs is larger.
  const std::uint64_t total = space.counts().total;
  return std::min(total / 2, std::clamp<std::uint64_t>(total / 48, 32 * MiB, GiB));
}

/// With fast_commit, ext4 logs the names of synced files in a part of the journal that full commits
/// never reach, by default a 64th of it. Each sync of a file takes the next block there.
void wrap_fast_commits(const FillSite& site, BoundedStep& step) {
  const std::uint64_t share = journal_size(site) / 64 / site.space.counts().block;
  const std::uint64_t blocks = std::max<std::uint64_t>(share + share / 8, 1024);
  const Descriptor batch = site.scratch.add_batch();
  const Descriptor file = create_file_in(batch.get(), site.scratch.names().entry(0));
  if (!file) return step.stop_early(system_failure("create a file").what());
  site.space.sync();
  const std::uint64_t before = fast_commits_so_far(site.space.facts().device);
  for (std::uint64_t count = 0; count < blocks && step.may_go_on(); ++count) {
    if (count == 4 && fast_commits_so_far(site.space.facts().device) == before) return;
    ::fchmod(file.get(), count % 2 == 0 ? 0400 : 0600);
    file.sync(site.space.path());
  }
}

void wrap_journal(const FillSite& site) {
  BoundedStep step(
      site.run, "journal-step", "overwriting the journal",
      share_unless(site.space.is(FilesystemKind::ext) || site.space.is(FilesystemKind::xfs)));
  // ext4 logs whole blocks, and others only what changed.
  const std::uint64_t logged = site.space.is(FilesystemKind::ext) ? site.space.counts().block
                                                                  : long_link + RunNames::longest;
  const std::uint64_t wanted = journal_size(site) / logged * 5 / 4;
  for (std::uint64_t made = 0; made < wanted && step.may_go_on(made, wanted);) {
    const std::uint32_t count = create_batch(site, {RunNames::longest, long_link}, true);
    if (count == 0) return step.stop_early(system_failure("create a symlink").what());
    made += count;
    site.scratch.remove_last_batch();
    // Freed blocks can be used again only after a commit.
    if (count < batch_entries) site.space.sync();
  }
  if (site.space.is(FilesystemKind::ext)) wrap_fast_commits(site, step);
}

/// There can be millions.
void remove_entries(const FillSite& site) {
  const std::uint32_t batches = site.scratch.batches();
  if (batches > 1) site.run.begin_step("removing the fill's empty files");
  while (site.scratch.batches() != 0) {
    if (batches > 1) site.run.show_share(1 - static_cast<double>(site.scratch.batches()) / batches);
    site.scratch.remove_last_batch();
  }
  site.scratch.remove();
  site.space.sync();
}

}  // namespace

void overwrite_metadata(const FillSite& site) {
  if (site.space.is(FilesystemKind::zfs) || lacks_symlinks(site)) return;
  reuse_inodes(site);
  // Linux writes nothing to the journal of NTFS.
  if (!site.space.is(FilesystemKind::btrfs) && !site.space.is(FilesystemKind::ntfs)) {
    // xfs writes an inode in place only once the journal needs its room, so they stay till then.
    if (!site.space.is(FilesystemKind::xfs) || site.space.capacity() < 16 * MiB) {
      remove_entries(site);
    }
    wrap_journal(site);
  }
  remove_entries(site);
}

}  // namespace arc::detail
