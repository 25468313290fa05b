// For a system that has only POSIX.
#include "os/disk.hpp"

#include <unistd.h>

#include "os/posix/descriptor.hpp"

namespace arc::os {

void drop_from_cache([[maybe_unused]] const File& file, [[maybe_unused]] Range range) {
#ifdef POSIX_FADV_DONTNEED
  ::posix_fadvise(number_of(file), static_cast<off_t>(range.offset),
                  static_cast<off_t>(range.length), POSIX_FADV_DONTNEED);
#endif
}

std::error_code write_behind(const File& file, std::uint64_t /*offset*/) {
  return file.sync();
}

std::error_code sync_filesystem(const File& file) {
  ::sync();
  const std::error_code failure = file.sync();
  return failure == std::errc::invalid_argument ? std::error_code{} : failure;
}

// NOLINTBEGIN(readability-named-parameter): the header names them
// clang-format off
File open_again(const File&, Access) { return File(unsupported()); }
bool bypass_page_cache(const File&, bool bypass) { return !bypass; }
bool gains_by_direct_writes(const File&) { return false; }
bool gains_by_direct_reads(const File&) { return false; }
bool is_cached(const File&, Range, std::uint64_t) { return false; }
void start_write_back(const File&, Range) {}
std::error_code allocate_blocks(const File&, Range) { return unsupported(); }
std::error_code extend_with_blocks(const File&, Range) { return unsupported(); }
std::error_code punch_hole(const File&, Range) { return unsupported(); }
bool tells_holes_truly(const File&) { return false; }
std::optional<std::uint64_t> find_data(const File&, std::uint64_t) { return std::nullopt; }
void enlarge_pipe(const File&) {}
bool is_tape(const File&) { return false; }
bool is_read_only_disk(const File&) { return false; }
std::uint64_t changed_sectors(const File&) { return 0; }
// clang-format on
// NOLINTEND(readability-named-parameter)

}  // namespace arc::os
