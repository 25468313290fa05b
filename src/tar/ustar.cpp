#include "tar/ustar.hpp"

#ifdef ARC_TAR
#include <archive.h>
#include <archive_entry.h>
#endif

#include <array>
#include <utility>

#include "tar/sparse_map.hpp"

namespace arc::tar {

// Some old programs summed signed bytes.
bool has_header_checksum(std::string_view block) {
  const std::string_view field = block.substr(148, 8);
  if (field.find_first_not_of(std::string_view("01234567 \0", 10)) != std::string_view::npos) {
    return false;
  }
  std::uint32_t sum = 0;
  std::uint32_t high_bytes = 0;
  for (std::size_t i = 0; i < block_size; ++i) {
    sum += static_cast<std::uint8_t>(block[i]);
    high_bytes += static_cast<std::uint8_t>(block[i]) >> 7;
  }
  for (const char c : field) sum += static_cast<std::uint32_t>(' ' - c);
  const std::uint64_t stated = size_in_field(field);
  return stated != 0 && (stated == sum || stated == sum - 256 * high_bytes);
}

#ifdef ARC_TAR

static const char* or_empty(const char* text) {
  return text != nullptr ? text : "";
}

UstarReader::UstarReader() = default;

void UstarReader::Free::operator()(archive* reader) const {
  archive_read_free(reader);
}

// Between the blocks it gets zeros, which it passes over. So it also recognises the format by
// zeros, and does not hold the first member to stricter rules than the others.
void UstarReader::start() {
  const auto give = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    static constexpr std::array<char, block_size> zeros{};
    const char* const block = std::exchange(static_cast<UstarReader*>(self)->waiting_, nullptr);
    *bytes = block != nullptr ? block : zeros.data();
    return la_ssize_t{block_size};
  };
  const auto skip = [](archive* /*reader*/, void* /*self*/, la_int64_t count) { return count; };
  waiting_ = nullptr;
  std::unique_ptr<archive, Free> reader(archive_read_new());
  if (!reader || archive_read_support_format_tar(reader.get()) != ARCHIVE_OK ||
      archive_read_set_options(reader.get(), "read_concatenated_archives,!mac-ext") != ARCHIVE_OK ||
      archive_read_open2(reader.get(), this, nullptr, give, skip, nullptr) != ARCHIVE_OK) {
    throw std::bad_alloc();
  }
  reader_ = std::move(reader);
}

void UstarReader::read(std::string_view block, MemberHeader& header) {
  if (!reader_) start();
  auto reader = std::move(reader_);
  waiting_ = block.data();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader.get(), &entry);
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
    const char* const message = or_empty(archive_error_string(reader.get()));
    throw BadHeader(*message != 0 ? message : "the header is ill-formed");
  }
  Member& m = header.member;
  m.name = or_empty(archive_entry_pathname(entry));
  const char* const hard_link = archive_entry_hardlink(entry);
  m.link = or_empty(hard_link != nullptr ? hard_link : archive_entry_symlink(entry));
  m.user = or_empty(archive_entry_uname(entry));
  m.group = or_empty(archive_entry_gname(entry));
  m.mode = archive_entry_perm(entry) & 07777;
  m.uid = archive_entry_uid(entry);
  m.gid = archive_entry_gid(entry);
  m.mtime = archive_entry_mtime(entry);
  m.mtime_nanoseconds = 0;
  m.device_major = archive_entry_rdevmajor(entry);
  m.device_minor = archive_entry_rdevminor(entry);
  if (archive_entry_atime_is_set(entry) != 0) header.atime = Time{archive_entry_atime(entry)};
  // It skips data a gibibyte at a time, so past a large file a new reader is quicker.
  if (archive_entry_size(entry) < (la_int64_t{1} << 36) && block[156] != 'S' &&
      archive_read_data_skip(reader.get()) == ARCHIVE_OK) {
    reader_ = std::move(reader);
  }
}

#else

UstarReader::UstarReader() {
  throw Error(Code::unsupported, "this arc was built without libarchive",
              "build it with tools/setup.sh, or with -DARC_TAR=ON");
}

void UstarReader::Free::operator()(archive* /*reader*/) const {}
void UstarReader::read(std::string_view /*block*/, MemberHeader& /*header*/) {}

#endif

}  // namespace arc::tar
