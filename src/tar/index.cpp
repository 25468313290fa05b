#include "tar/index.hpp"

#include <algorithm>

#include "arc/error.hpp"
#include "tar/old_index.hpp"

namespace arc::tar {
namespace {

constexpr std::uint8_t end_record_kind = 0;
constexpr char zeros_record_kind = 'z';
constexpr char globals_record_kind = 'g';
/// These come with the mode.
constexpr std::uint32_t uid_from_pax_bit = 010000;
constexpr std::uint32_t gid_from_pax_bit = 020000;
constexpr std::uint32_t has_acl_mask_bit = 040000;
constexpr unsigned acl_mask_shift = 15;
constexpr std::uint32_t attributes_bit = 01000000;

void require_in_index(bool holds, const char* fault) {
  if (!holds) throw Error(Code::damaged, std::string("the index is ill-formed: ") + fault);
}

}  // namespace

std::string_view IndexEncoder::record_of(const Member& member) {
  record_.clear();
  if (member.offset != previous_.end) {
    record_ += zeros_record_kind;
    put_number((member.offset - previous_.end) / block_size);
  }
  if (member.globals != previous_.globals) {
    record_ += globals_record_kind;
    put_number(member.globals.text().size());
    record_ += member.globals.text();
  }
  fits_old_edition_ = fits_old_edition_ && record_.empty() && fits_old_index(member);
  previous_.end = member.end;
  previous_.globals = member.globals;
  record_ += static_cast<char>(member.kind);
  put_number((member.data_offset - member.offset) / block_size);
  put_number((member.end - member.data_offset) / block_size);
  put_text(member.name, previous_.name);
  put_number(member.size);
  put_number(member.mode | (member.uid_is_from_pax ? uid_from_pax_bit : 0) |
             (member.gid_is_from_pax ? gid_from_pax_bit : 0) |
             (member.may_have_attributes ? attributes_bit : 0) |
             (member.acl_mask ? has_acl_mask_bit | *member.acl_mask << acl_mask_shift : 0));
  put_number(member.uid);
  put_number(member.gid);
  put_text(member.user, previous_.user);
  put_text(member.group, previous_.group);
  const std::uint64_t doubled = static_cast<std::uint64_t>(member.mtime) << 1;
  put_number(member.mtime < 0 ? ~doubled : doubled);
  put_number(member.mtime_nanoseconds);
  if (member.is_link()) put_text(member.link, previous_.link);
  if (member.is_device()) {
    put_number(member.device_major);
    put_number(member.device_minor);
  }
  return record_;
}

std::string IndexEncoder::end_record(IndexEnding ending) {
  return {static_cast<char>(end_record_kind), static_cast<char>(ending)};
}

void IndexEncoder::put_number(std::uint64_t value) {
  for (; value >= 128; value >>= 7) record_ += static_cast<char>(value | 128);
  record_ += static_cast<char>(value);
}

void IndexEncoder::put_text(const std::string& text, std::string& previous) {
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(text, previous).in1 - text.begin());
  put_number(shared);
  put_number(text.size() - shared);
  record_.append(text, shared);
  previous = text;
}

const Member* IndexDecoder::next() {
  if (member_.end == 0) take_magic();
  std::uint8_t kind = take_byte();
  if (kind == end_record_kind) {
    ending_ = static_cast<IndexEnding>(take_byte());
    require_in_index(ending_ <= IndexEnding::partial, "its ending is unknown");
    require_in_index(ending_ != IndexEnding::no_tar || member_.end == 0, "no tar has members");
    require_in_index(unread_.empty() && source_.read(buffer_) == 0, "it goes on after its end");
    return nullptr;
  }
  member_.offset = member_.end;
  if (!is_old_ && kind == zeros_record_kind) {
    member_.offset = take_end_after(member_.end);
    kind = take_byte();
  }
  if (!is_old_ && kind == globals_record_kind) {
    take_globals();
    kind = take_byte();
  }
  require_in_index((kind >= '0' && kind <= '6') || kind == '?', "a record's kind is unknown");
  take_member(static_cast<Kind>(kind));
  return &member_;
}

void IndexDecoder::take_magic() {
  std::string magic;
  while (magic != index_magic && magic != old_index_magic) {
    if (!index_magic.starts_with(magic)) {
      throw Error(Code::unsupported, "the index needs a newer arc");
    }
    magic += static_cast<char>(take_byte());
  }
  is_old_ = magic == old_index_magic;
}

std::uint64_t IndexDecoder::take_end_after(std::uint64_t start) {
  return start + take_number((max_offset - start) / block_size) * block_size;
}

void IndexDecoder::take_globals() {
  std::string records(static_cast<std::size_t>(take_number(GlobalRecords::max_size)), '\0');
  for (char& byte : records) byte = static_cast<char>(take_byte());
  member_.globals = GlobalRecords(std::move(records));
}

void IndexDecoder::take_member(Kind kind) {
  Member& m = member_;
  m.kind = kind;
  m.data_offset = take_end_after(m.offset);
  m.end = take_end_after(m.data_offset);
  take_text(m.name);
  m.size = take_number(INT64_MAX);
  take_mode_and_ids();
  take_text(m.user);
  take_text(m.group);
  const std::uint64_t time = take_number();
  m.mtime = static_cast<std::int64_t>((time & 1) != 0 ? ~(time >> 1) : time >> 1);
  m.mtime_nanoseconds = static_cast<std::uint32_t>(take_number(999'999'999));
  m.link.clear();
  if (m.is_link()) {
    take_text(last_link_);
    m.link = last_link_;
  }
  m.device_major = m.is_device() ? take_number() : 0;
  m.device_minor = m.is_device() ? take_number() : 0;
  // So an index never stands for more text than the tar that it describes.
  const std::size_t texts = m.name.size() + m.link.size() + m.user.size() + m.group.size();
  require_in_index(
      m.offset < m.data_offset && texts < m.data_offset - m.offset + m.globals.text().size(),
      "a member's texts do not fit its header");
}

void IndexDecoder::take_mode_and_ids() {
  Member& m = member_;
  const std::uint64_t mode = take_number(is_old_ ? 07777 : 01777777);
  m.mode = static_cast<std::uint32_t>(mode & 07777);
  m.may_have_attributes = is_old_ ? has_extensions(m) : (mode & attributes_bit) != 0;
  m.acl_mask.reset();
  if ((mode & has_acl_mask_bit) != 0)
    m.acl_mask = static_cast<std::uint8_t>(mode >> acl_mask_shift & 7);
  m.uid = take_number();
  m.gid = take_number();
  m.uid_is_from_pax = is_old_ ? seems_from_pax(m.uid, m) : (mode & uid_from_pax_bit) != 0;
  m.gid_is_from_pax = is_old_ ? seems_from_pax(m.gid, m) : (mode & gid_from_pax_bit) != 0;
}

std::uint8_t IndexDecoder::take_byte() {
  if (unread_.empty()) {
    unread_ = Bytes(buffer_).first(source_.read(buffer_));
    require_in_index(!unread_.empty(), "it ends too soon");
  }
  const std::uint8_t byte = unread_.front();
  unread_ = unread_.subspan(1);
  return byte;
}

std::uint64_t IndexDecoder::take_number(std::uint64_t most) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const std::uint8_t byte = take_byte();
    require_in_index(shift < 63 || byte == 1, "a number is too long");
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte >= 128) continue;
    require_in_index(byte != 0 || shift == 0, "a number is too long");
    require_in_index(value <= most, "a number is past its limit");
    return value;
  }
}

void IndexDecoder::take_text(std::string& text) {
  text.resize(static_cast<std::size_t>(take_number(text.size())));
  for (auto rest = take_number(max_text_size - text.size()); rest > 0; --rest) {
    text += static_cast<char>(take_byte());
    require_in_index(text.back() != 0, "a text holds a NUL");
  }
}

}  // namespace arc::tar
