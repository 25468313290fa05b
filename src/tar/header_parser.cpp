#include "tar/header_parser.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tar/pax_names.hpp"

namespace arc::tar {
namespace {

// Only a sparse file's map can be so long, and libarchive holds all of it in memory.
constexpr std::uint64_t max_header_size = std::uint64_t{64} << 20;

Kind kind_of_entry(archive_entry* entry) {
  // In pax a hard link may bring the file's data again.
  if (archive_entry_hardlink(entry) != nullptr) {
    return archive_entry_size(entry) > 0 ? Kind::file : Kind::hard_link;
  }
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
      return Kind::file;
    case AE_IFLNK:
      return Kind::symlink;
    case AE_IFCHR:
      return Kind::character_device;
    case AE_IFBLK:
      return Kind::block_device;
    case AE_IFDIR:
      return Kind::folder;
    case AE_IFIFO:
      return Kind::fifo;
    default:
      return Kind::other;
  }
}

const char* or_empty(const char* text) {
  return text != nullptr ? text : "";
}

void correct_names(archive_entry* entry, const PaxNames& pax) {
  if (!pax.name.empty()) archive_entry_copy_pathname(entry, std::string(pax.name).c_str());
  // libarchive 3.6 can also lose a link that is in pax alone, as Go writes one without ASCII.
  const std::string link(pax.link);
  if (!link.empty() && pax.type_flag == '1') archive_entry_copy_hardlink(entry, link.c_str());
  if (!link.empty() && pax.type_flag == '2') archive_entry_copy_symlink(entry, link.c_str());
  // An old way to mark a folder, which libarchive overlooks once it has warned of the name.
  if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_size(entry) == 0 &&
      std::string_view(or_empty(archive_entry_pathname(entry))).ends_with('/')) {
    archive_entry_set_filetype(entry, AE_IFDIR);
  }
}

// arc stays in the C locale, where libarchive can convert only ASCII, and names are taken as bytes.
// Any other warning may mean a wrong name or size.
bool is_harmless_warning(std::string_view message) {
  return message.find("can't be converted") != std::string_view::npos ||
         message.starts_with("Parse error: SCHILY.acl");
}

}  // namespace

void HeaderParser::FreeReader::operator()(archive* reader) const {
  archive_read_free(reader);
}

// libarchive is given one block at a time, so between members it holds none, and does not notice
// that the next block comes from elsewhere.
Found HeaderParser::parse(std::uint64_t offset) {
  if (reader_ && (header_.entry == nullptr || consumed_offset() != cursor_)) reader_.reset();
  header_.entry = nullptr;
  start_ = cursor_ = offset;
  ran_out_ = false;
  handed_.clear();
  if (!load_block()) return input_.from(offset, 1).empty() ? Found::nothing : Found::cut;
  if (is_zeros(block_)) return Found::end_mark;
  block_is_waiting_ = true;
  const Found found = read_header();
  if (found != Found::member || failure_ || ran_out_) header_.entry = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return ran_out_ ? Found::cut : found;
}

bool HeaderParser::load_block() {
  for (std::size_t filled = 0; filled < block_.size();) {
    const Bytes bytes = input_.from(cursor_ + filled, block_.size() - filled);
    if (bytes.empty()) return false;
    std::memcpy(block_.data() + filled, bytes.data(), bytes.size());
    filled += bytes.size();
  }
  return true;
}

bool HeaderParser::hand_block() noexcept {
  if (cursor_ - start_ >= max_header_size) return false;
  try {
    ran_out_ = !std::exchange(block_is_waiting_, false) && !load_block();
    handed_.append(reinterpret_cast<const char*>(block_.data()), block_.size());
  } catch (...) {
    failure_ = std::current_exception();
  }
  if (ran_out_ || failure_) return false;
  cursor_ += block_size;
  passed_ += block_size;
  return true;
}

bool HeaderParser::start_reader() {
  const auto read = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    auto& parser = *static_cast<HeaderParser*>(self);
    *bytes = parser.block_.data();
    return parser.hand_block() ? la_ssize_t{block_size} : -1;
  };
  const auto skip = [](archive* /*reader*/, void* self, la_int64_t count) -> la_int64_t {
    auto& parser = *static_cast<HeaderParser*>(self);
    if (parser.cursor_ + count > max_offset) return 0;
    parser.cursor_ += count;
    parser.passed_ += count;
    return count;
  };
  passed_ = 0;
  reader_.reset(archive_read_new());
  if (!reader_ || archive_read_support_format_tar(reader_.get()) != ARCHIVE_OK) {
    throw std::bad_alloc();
  }
  return archive_read_open2(reader_.get(), this, nullptr, read, skip, nullptr) == ARCHIVE_OK;
}

Found HeaderParser::read_header() {
  if (!reader_ && !start_reader()) return complain("it is not a header");
  const int status = archive_read_next_header(reader_.get(), &header_.entry);
  if (status == ARCHIVE_EOF) return Found::end_mark;
  if (status == ARCHIVE_RETRY) return complain("it is not a header");
  if (cursor_ - start_ >= max_header_size) return complain("the header has 64 MiB or more");
  const char* const message = or_empty(archive_error_string(reader_.get()));
  if (status != ARCHIVE_OK && (status != ARCHIVE_WARN || !is_harmless_warning(message))) {
    return complain(*message != 0 ? message : "the header is ill-formed");
  }
  correct_names(header_.entry, pax_names_in(handed_));
  describe_entry();
  Member& m = header_.member;
  m.offset = start_;
  m.data_offset = consumed_offset();
  if (archive_entry_size(header_.entry) < 0 || m.size > max_offset) {
    return complain("the size is absurd");
  }
  if (archive_read_data_skip(reader_.get()) != ARCHIVE_OK) return complain("the size is absurd");
  m.end = consumed_offset();
  if (!map_extents()) return complain("the sparse map does not fit the data");
  const std::size_t longest =
      std::max({m.name.size(), m.link.size(), m.user.size(), m.group.size()});
  return longest > max_text_size ? Found::too_long : Found::member;
}

Found HeaderParser::complain(const char* complaint) {
  complaint_ = complaint;
  return Found::nonsense;
}

std::uint64_t HeaderParser::consumed_offset() const {
  return cursor_ - (passed_ - archive_filter_bytes(reader_.get(), 0));
}

void HeaderParser::describe_entry() {
  archive_entry* const entry = header_.entry;
  Member& m = header_.member;
  m.kind = kind_of_entry(entry);
  m.name = or_empty(archive_entry_pathname(entry));
  m.link = or_empty(m.kind == Kind::hard_link ? archive_entry_hardlink(entry)
                    : m.kind == Kind::symlink ? archive_entry_symlink(entry)
                                              : nullptr);
  m.user = or_empty(archive_entry_uname(entry));
  m.group = or_empty(archive_entry_gname(entry));
  m.mode = archive_entry_perm(entry) & 07777;
  m.uid = archive_entry_uid(entry);
  m.gid = archive_entry_gid(entry);
  m.size = archive_entry_size(entry);
  m.mtime = archive_entry_mtime(entry);
  m.mtime_nanoseconds = static_cast<std::uint32_t>(archive_entry_mtime_nsec(entry));
  m.device_major = m.is_device() ? archive_entry_rdevmajor(entry) : 0;
  m.device_minor = m.is_device() ? archive_entry_rdevminor(entry) : 0;
}

// libarchive drops the ill-formed parts of a map in silence, which shows in the sum.
bool HeaderParser::map_extents() {
  const Member& m = header_.member;
  header_.extents.clear();
  if (m.data_offset % block_size != 0 || m.end % block_size != 0) return false;
  if (m.kind != Kind::file) return true;
  if (archive_entry_sparse_reset(header_.entry) == 0) {
    header_.extents.push_back({0, m.size});
  } else {
    la_int64_t offset = 0;
    la_int64_t length = 0;
    while (archive_entry_sparse_next(header_.entry, &offset, &length) == ARCHIVE_OK) {
      header_.extents.push_back(
          {static_cast<std::uint64_t>(offset), static_cast<std::uint64_t>(length)});
    }
  }
  std::uint64_t stored = 0;
  for (const Range& extent : header_.extents) stored += extent.length;
  return (stored + block_size - 1) / block_size == (m.end - m.data_offset) / block_size;
}

bool is_zeros(Bytes bytes) {
  return bytes.empty() ||
         (bytes.front() == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

std::string_view compressor_of(Bytes start) {
  constexpr std::pair<std::string_view, std::string_view> marks[] = {
      {"\x1f\x8b\x08", "gzip"}, {"\x28\xb5\x2f\xfd", "zstd"}, {"\3757zXZ", "xz"},
      {"BZh", "bzip2"},         {"\x04\x22\x4d\x18", "lz4"},  {"LZIP", "lzip"}};
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  for (const auto& [mark, program] : marks) {
    if (text.starts_with(mark)) return program;
  }
  return {};
}

}  // namespace arc::tar
