#include "fill/platform.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)
#define ARC_FILL_ON_LINUX
#include <linux/btrfs.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/fsmap.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#endif

namespace arc::detail {
namespace {

constexpr int subdirectory_flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

bool same_device_number(int first, int second) {
  struct stat one {};
  struct stat other {};
  return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 && one.st_dev == other.st_dev;
}

}  // namespace

void evict_from_cache([[maybe_unused]] int file) {
#ifdef POSIX_FADV_DONTNEED
  ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
#endif
}

#ifdef ARC_FILL_ON_LINUX
namespace {

constexpr std::uint32_t extents_per_call = 512;

// The kernel's xfs_fsop_geom_v1 and xfs_fsop_counts, which its installed headers leave out.
struct XfsGeometry {
  std::uint32_t block_size, realtime_extent, group_blocks, groups, log_blocks;
  std::array<std::uint32_t, 3> other_sizes;
  std::array<std::uint64_t, 4> other_counts;
  std::array<std::uint32_t, 11> rest;
};
struct XfsCounts {
  std::uint64_t free_blocks, free_realtime_extents, free_inodes, allocated_inodes;
};

/// The request is an int in musl and an unsigned long in glibc.
bool ask_kernel(int file, unsigned long request, void* argument) {
#ifdef __GLIBC__
  return ::ioctl(file, request, argument) == 0;
#else
  return ::ioctl(file, static_cast<int>(request), argument) == 0;
#endif
}

template <class Head>
Head* cleared_head(const Buffer& memory) {
  std::memset(memory.data(), 0, memory.bytes().size());
  return reinterpret_cast<Head*>(memory.data());
}

FilesystemFacts::Kind filesystem_kind(int file) {
  using Kind = FilesystemFacts::Kind;
  struct statfs status {};
  if (::fstatfs(file, &status) != 0) return Kind::other;
  switch (static_cast<std::uint32_t>(status.f_type)) {
    case 0xEF53:
      return Kind::ext;
    case 0x58465342:
      return Kind::xfs;
    case 0x9123683E:
      return Kind::btrfs;
    case 0x2FC12FC1:
      return Kind::zfs;
    case 0x4D44:      // vfat
    case 0x2011BAB0:  // exFAT
      return Kind::fat;
    case 0x01021994:  // tmpfs
    case 0x858458F6:  // ramfs
      return Kind::memory;
    default:
      return Kind::other;
  }
}

/// The UUID, as /sys spells it, or nothing on another filesystem.
std::string btrfs_uuid(int file) {
  btrfs_ioctl_fs_info_args info{};
  if (filesystem_kind(file) != FilesystemFacts::Kind::btrfs) return {};
  if (!ask_kernel(file, BTRFS_IOC_FS_INFO, &info)) return {};
  std::string text = to_hex(info.fsid);
  for (const std::size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
  return text;
}

void examine_btrfs(int file, FilesystemFacts& facts) {
  const std::string directory = "/sys/fs/btrfs/" + btrfs_uuid(file);
  std::error_code error;
  const std::filesystem::directory_iterator devices(directory + "/devices", error);
  if (devices != end(devices)) facts.device = canonical(devices->path(), error);
  const auto metadata = [&](const char* name) -> std::uint64_t {
    const std::string text = read_attribute(directory + "/allocation/metadata/" + name);
    return std::strtoull(text.c_str(), nullptr, 10);
  };
  const std::uint64_t total = metadata("total_bytes");
  facts.spare_metadata = total - std::min(total, metadata("bytes_used"));
}

void examine_xfs(int file, FilesystemFacts& facts) {
  XfsGeometry geometry{};
  XfsCounts counts{};
  if (!ask_kernel(file, _IOR('X', 100, XfsGeometry), &geometry)) return;
  facts.journal_size = std::uint64_t{geometry.log_blocks} * geometry.block_size;
  // New directories go to each allocation group in turn, and one may hold all the free inodes.
  if (ask_kernel(file, _IOR('X', 113, XfsCounts), &counts)) {
    facts.spare_inodes = (counts.free_inodes + 1024) * geometry.groups;
  }
}

std::optional<std::uint64_t> mount_number([[maybe_unused]] int file) {
#if defined(STATX_MNT_ID) && defined(__GLIBC__)
  struct statx status {};
  if (::statx(file, "", AT_EMPTY_PATH, STATX_MNT_ID, &status) == 0 &&
      (status.stx_mask & STATX_MNT_ID) != 0) {
    return status.stx_mnt_id;
  }
#endif
  return std::nullopt;
}

int change_allocation(int file, int mode, Range range) {
  const auto offset = static_cast<off_t>(range.offset);
  while (::fallocate(file, mode, offset, static_cast<off_t>(range.length)) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

}  // namespace

int open_nameless_in(int directory) {
  const int file = ::openat(directory, ".", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (file < 0 && (errno == EISDIR || errno == EINVAL)) errno = EOPNOTSUPP;
  return file;
}

int open_subdirectory(int parent, const std::string& name) {
  const int file = ::openat(parent, name.c_str(), subdirectory_flags | O_NOATIME);
  return file < 0 && errno == EPERM ? ::openat(parent, name.c_str(), subdirectory_flags) : file;
}

bool same_mount(int first, int second) {
  return same_device_number(first, second) && mount_number(first) == mount_number(second);
}

bool same_filesystem(int first, int second) {
  const std::string uuid = btrfs_uuid(first);
  return same_device_number(first, second) || (!uuid.empty() && uuid == btrfs_uuid(second));
}

int write_behind(int file, Range range) {
  const auto offset = static_cast<off_t>(range.offset);
  constexpr unsigned and_wait =
      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
  if (::sync_file_range(file, offset, 0, SYNC_FILE_RANGE_WRITE) == 0 &&
      (offset == 0 || ::sync_file_range(file, 0, offset, and_wait) == 0)) {
    return 0;
  }
  if (errno != ENOSYS && errno != EINVAL) return errno;
  return ::fdatasync(file) == 0 ? 0 : errno;
}

int allocate_blocks(int file, Range range) {
  return change_allocation(file, FALLOC_FL_KEEP_SIZE, range);
}

bool punch_hole(int file, Range range) {
  return change_allocation(file, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, range) == 0;
}

int sync_filesystem(int file) {
  return ::syncfs(file) == 0 ? 0 : errno;
}

void on_each_processor(const std::function<void()>& action) {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return action();
  const auto restore = [](cpu_set_t* set) { ::sched_setaffinity(0, sizeof *set, set); };
  const std::unique_ptr<cpu_set_t, decltype(restore)> afterwards(&allowed, restore);
  for (std::size_t processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &allowed)) continue;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(processor, &one);
    if (::sched_setaffinity(0, sizeof one, &one) == 0) action();
  }
}

bool visit_free_extents(int file, const ExtentVisitor& visit) {
  const Buffer memory(fsmap_sizeof(extents_per_call));
  auto* head = cleared_head<fsmap_head>(memory);
  head->fmh_count = extents_per_call;
  head->fmh_keys[1] = {~0U, ~0U, ~0ULL, ~0ULL, ~0ULL, 0, {}};
  std::optional<std::uint32_t> device;
  while (ask_kernel(file, FS_IOC_GETFSMAP, head)) {
    if (head->fmh_entries == 0) return true;
    for (const fsmap& extent : std::span(head->fmh_recs + 0, head->fmh_entries)) {
      if ((extent.fmr_flags & FMR_OF_SPECIAL_OWNER) != 0 && extent.fmr_owner == FMR_OWN_FREE) {
        // A file's own extents do not name their device.
        if (device && *device != extent.fmr_device) return false;
        device = extent.fmr_device;
        visit({extent.fmr_physical, extent.fmr_length});
      }
      if ((extent.fmr_flags & FMR_OF_LAST) != 0) return true;
    }
    fsmap_advance(head);
  }
  return false;
}

bool visit_file_extents(int file, const FileExtentVisitor& visit) {
  constexpr std::uint32_t not_on_disk = FIEMAP_EXTENT_UNKNOWN | FIEMAP_EXTENT_NOT_ALIGNED;
  const Buffer memory(sizeof(fiemap) + extents_per_call * sizeof(fiemap_extent));
  for (std::uint64_t next = 0;;) {
    auto* head = cleared_head<fiemap>(memory);
    head->fm_start = next;
    head->fm_length = FIEMAP_MAX_OFFSET;
    head->fm_extent_count = extents_per_call;
    if (!ask_kernel(file, FS_IOC_FIEMAP, head)) return false;
    if (head->fm_mapped_extents == 0) return true;
    for (const fiemap_extent& extent : std::span(head->fm_extents + 0, head->fm_mapped_extents)) {
      if ((extent.fe_flags & not_on_disk) == 0) {
        const bool written = (extent.fe_flags & FIEMAP_EXTENT_UNWRITTEN) == 0;
        visit({{extent.fe_physical, extent.fe_length}, extent.fe_logical, written});
      }
      if ((extent.fe_flags & FIEMAP_EXTENT_LAST) != 0) return true;
      next = extent.fe_logical + extent.fe_length;
    }
  }
}

#else

int open_nameless_in(int /*directory*/) {
  errno = EOPNOTSUPP;
  return -1;
}

int open_subdirectory(int parent, const std::string& name) {
  return ::openat(parent, name.c_str(), subdirectory_flags);
}

bool same_mount(int first, int second) {
  return same_device_number(first, second);
}

bool same_filesystem(int first, int second) {
  return same_device_number(first, second);
}

int write_behind(int file, Range /*range*/) {
  return ::fsync(file) == 0 ? 0 : errno;
}

int allocate_blocks(int /*file*/, Range /*range*/) {
  return EOPNOTSUPP;
}

bool punch_hole(int /*file*/, Range /*range*/) {
  return false;
}

int sync_filesystem(int file) {
  ::sync();
  return ::fsync(file) == 0 || errno == EINVAL ? 0 : errno;
}

void on_each_processor(const std::function<void()>& action) {
  action();
}

bool visit_free_extents(int /*file*/, const ExtentVisitor& /*visit*/) {
  return false;
}

bool visit_file_extents(int /*file*/, const FileExtentVisitor& /*visit*/) {
  return false;
}

#endif

std::uint64_t ntfs_table_size(int top) {
  // It is never listed, but can be named. No user's file has its number.
  struct stat table {};
  if (::fstatat(top, "$MFT", &table, AT_SYMLINK_NOFOLLOW) != 0 || table.st_ino != 0) return 0;
  return static_cast<std::uint64_t>(table.st_blocks) * 512;
}

FilesystemFacts examine_filesystem(int file) {
  FilesystemFacts facts;
  struct stat status {};
  if (::fstat(file, &status) == 0) facts.device = device_directory(status.st_dev);
#ifdef ARC_FILL_ON_LINUX
  facts.kind = filesystem_kind(file);
  if (facts.kind == FilesystemFacts::Kind::btrfs) examine_btrfs(file, facts);
  if (facts.kind == FilesystemFacts::Kind::xfs) examine_xfs(file, facts);
#endif
  return facts;
}

}  // namespace arc::detail
