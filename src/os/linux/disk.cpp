#include "os/disk.hpp"

#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/mtio.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/sizes.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {
namespace {

using detail::end_of, detail::GiB, detail::MiB;

bool is_on(const File& file, std::initializer_list<std::uint32_t> filesystems) {
  struct statfs filesystem = {};
  return ::fstatfs(number_of(file), &filesystem) == 0 &&
         std::ranges::count(filesystems, static_cast<std::uint32_t>(filesystem.f_type)) != 0;
}

/// `offset` need not lie inside the file.
bool claims_cached_page(const File& file, std::uint64_t offset) {
  void* const page =
      ::mmap(nullptr, 1, PROT_READ, MAP_SHARED, number_of(file), static_cast<off_t>(offset));
  if (page == MAP_FAILED) return false;
  unsigned char state = 0;
  ::mincore(page, 1, &state);
  ::munmap(page, 1);
  return (state & 1U) != 0;
}

std::error_code change_allocation(const File& file, int mode, Range range) {
  return failure_of([&] {
    return ::fallocate(number_of(file), mode, static_cast<off_t>(range.offset),
                       static_cast<off_t>(range.length));
  });
}

}  // namespace

File open_again(const File& file, Access access) {
  const int flags = flags_for(access) | (file.appends() ? O_APPEND : 0);
  return Descriptor(::open(path_in_proc(number_of(file)).c_str(), flags));
}

bool bypass_page_cache(const File& file, bool bypass) {
  const int flags = ::fcntl(number_of(file), F_GETFL);
  return flags >= 0 &&
         ::fcntl(number_of(file), F_SETFL, bypass ? flags | O_DIRECT : flags & ~O_DIRECT) == 0;
}

bool gains_by_direct_writes(const File& file) {
  return is_on(file, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC});
}

bool gains_by_direct_reads(const File& file) {
  return is_on(file, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                      NFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC});
}

bool is_cached(const File& file, Range range, std::uint64_t file_size) {
  constexpr std::size_t step = 4 * MiB;
  for (std::uint64_t at = range.offset; at < end_of(range); at += step) {
    if (!claims_cached_page(file, at)) return false;
  }
  // Where it will not tell, the system claims every page, even past the end.
  return !claims_cached_page(file, (file_size / GiB + 2) * GiB);
}

void drop_from_cache(const File& file, Range range) {
  ::posix_fadvise(number_of(file), static_cast<off_t>(range.offset),
                  static_cast<off_t>(range.length), POSIX_FADV_DONTNEED);
}

void start_write_back(const File& file, Range range) {
  // A flag that waits would use up the report of a write error, which fsync must see.
  ::sync_file_range(number_of(file), static_cast<off_t>(range.offset),
                    static_cast<off_t>(range.length), SYNC_FILE_RANGE_WRITE);
}

std::error_code write_behind(const File& file, std::uint64_t offset) {
  const auto at = static_cast<off_t>(offset);
  constexpr unsigned and_wait =
      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
  if (::sync_file_range(number_of(file), at, 0, SYNC_FILE_RANGE_WRITE) == 0 &&
      (at == 0 || ::sync_file_range(number_of(file), 0, at, and_wait) == 0)) {
    return {};
  }
  if (errno != ENOSYS && errno != EINVAL) return last_failure();
  return failure_of([&] { return ::fdatasync(number_of(file)); });
}

std::error_code allocate_blocks(const File& file, Range range) {
  return change_allocation(file, FALLOC_FL_KEEP_SIZE, range);
}

std::error_code extend_with_blocks(const File& file, Range range) {
  return change_allocation(file, 0, range);
}

std::error_code punch_hole(const File& file, Range range) {
  return change_allocation(file, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, range);
}

bool tells_holes_truly(const File& file) {
  return is_on(file, {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC});
}

std::optional<std::uint64_t> find_data(const File& file, std::uint64_t offset) {
  // The size comes first, so that what is appended meanwhile is not taken for part of a hole.
  const Status status = file.examine();
  if (!status) return std::nullopt;
  const off_t data = ::lseek(number_of(file), static_cast<off_t>(offset), SEEK_DATA);
  if (data >= 0) return data;
  return errno == ENXIO ? std::optional(status.size) : std::nullopt;
}

std::error_code sync_filesystem(const File& file) {
  return failure_of([&] { return ::syncfs(number_of(file)); });
}

void enlarge_pipe(const File& pipe) {
  const int present = ::fcntl(number_of(pipe), F_GETPIPE_SZ);
  if (present < 0) return;
  for (int size = MiB; size > present; size /= 2) {
    if (::fcntl(number_of(pipe), F_SETPIPE_SZ, size) >= 0) return;
  }
}

bool is_tape(const File& device) {
  mtget status{};
  return ::ioctl(number_of(device), MTIOCGET, &status) == 0;
}

bool is_read_only_disk(const File& disk) {
  int is_read_only = 0;
  return ::ioctl(number_of(disk), BLKROGET, &is_read_only) == 0 && is_read_only != 0;
}

std::uint64_t changed_sectors(const File& disk) {
  struct stat status = {};
  if (::fstat(number_of(disk), &status) != 0) return 0;
  ::fdatasync(number_of(disk));  // Writes that wait in the cache are not counted.
  std::ifstream counters("/sys/dev/block/" + std::to_string(major(status.st_rdev)) + ":" +
                         std::to_string(minor(status.st_rdev)) + "/stat");
  std::array<std::uint64_t, 14> fields{};
  for (std::uint64_t& field : fields) counters >> field;
  constexpr std::size_t written = 6;
  constexpr std::size_t discarded = 13;
  return fields[written] + fields[discarded];
}

}  // namespace arc::os
