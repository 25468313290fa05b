#include "tar/pax_writer.hpp"

#include <algorithm>
#include <array>

#include "os/accounts.hpp"

namespace arc::tar {
namespace {

/// The block that every header starts with, as POSIX lays it out.
class UstarBlock {
 public:
  struct Field {
    std::size_t offset;
    std::size_t size;
  };
  static constexpr Field name{0, 100}, mode{100, 8}, uid{108, 8}, gid{116, 8}, size{124, 12},
      mtime{136, 12}, checksum{148, 7}, link{157, 100}, magic{257, 5}, version{263, 2},
      user{265, 31}, group{297, 31}, device_major{329, 8}, device_minor{337, 8}, prefix{345, 155};

  explicit UstarBlock(char type_flag) {
    bytes_[156] = type_flag;
    put_text(magic, "ustar");
    put_text(version, "00");
    for (const Field field : {uid, gid, size, mtime}) put_number(field, 0);
    put_number(mode, 0600);
  }

  /// False if it was cut.
  bool put_text(Field field, std::string_view text) {
    text.copy(&bytes_[field.offset], field.size);
    return text.size() <= field.size;
  }

  /// False if it does not fit.
  bool put_number(Field field, std::uint64_t number) {
    if (number >> 3 * (field.size - 1) != 0) return false;
    for (std::size_t i = field.size - 1; i-- > 0; number >>= 3) {
      bytes_[field.offset + i] = static_cast<char>('0' + (number & 7));
    }
    return true;
  }

  /// In binary if need be, since GNU tar knows no record for it.
  void put_device(Field field, std::uint64_t number) {
    if (put_number(field, number)) return;
    for (std::size_t i = field.size; i-- > 1; number >>= 8) {
      bytes_[field.offset + i] = static_cast<char>(number & 255);
    }
    bytes_[field.offset] = '\x80';
  }

  /// A long one is split at a slash, if it can be. False if it was cut.
  bool put_name(std::string_view text) {
    const std::size_t slash =
        text.size() <= name.size ? 0 : text.find('/', text.size() - name.size - 1);
    if (slash == 0 || slash > prefix.size || slash + 1 == text.size()) return put_text(name, text);
    return put_text(prefix, text.substr(0, slash)) && put_text(name, text.substr(slash + 1));
  }

  void append_to(std::string& out) {
    put_text({checksum.offset, 8}, "        ");
    unsigned sum = 0;
    for (const char byte : bytes_) sum += static_cast<std::uint8_t>(byte);
    put_number(checksum, sum);
    bytes_[checksum.offset + checksum.size - 1] = 0;
    out.append(bytes_.data(), bytes_.size());
  }

 private:
  std::array<char, block_size> bytes_{};
};

void append_padded(std::string_view body, std::string& out) {
  out += body;
  out.resize(static_cast<std::size_t>(padded(out.size())));
}

void append_extension(char type_flag, std::string_view body, std::string& out) {
  UstarBlock block(type_flag);
  block.put_name(type_flag == 'x' ? "PaxHeader" : "././@LongLink");
  block.put_number(UstarBlock::size, body.size());
  block.append_to(out);
  append_padded(body, out);
}

/// "LENGTH KEY=VALUE\n", whose length counts its own digits.
void add_record(std::string_view key, std::string_view value, std::string& records) {
  const std::size_t rest = key.size() + value.size() + 3;
  const std::size_t guess = rest + std::to_string(rest).size();
  records += std::to_string(rest + std::to_string(guess).size());
  records.append(1, ' ').append(key).append(1, '=').append(value).append(1, '\n');
}

bool is_ascii_text(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return static_cast<std::uint8_t>(byte) < 128; });
}

/// Readers convert a record's text to their locale, and bsdtar also composes its accents. They take
/// GNU's header for a long text as it is.
void add_long_text(std::string_view key, char gnu_flag, const std::string& text,
                   std::string& records, std::string& gnu_headers) {
  if (is_ascii_text(text)) return add_record(key, text, records);
  append_extension(gnu_flag, {text.c_str(), text.size() + 1}, gnu_headers);
}

std::string text_of_time(std::int64_t seconds, std::uint32_t nanoseconds) {
  if (nanoseconds == 0) return std::to_string(seconds);
  constexpr std::uint32_t second = 1'000'000'000;
  const std::string whole =
      seconds < 0 ? "-" + std::to_string(-(seconds + 1)) : std::to_string(seconds);
  const std::uint32_t fraction = seconds < 0 ? second - nanoseconds : nanoseconds;
  return whole + "." + std::to_string(second + fraction).substr(1);
}

/// GNU tar decodes %3D and %25, and bsdtar nothing. So as little as possible is escaped.
std::string key_of_xattr(std::string_view name) {
  std::string key = "SCHILY.xattr.";
  for (; !name.empty(); name.remove_prefix(1)) {
    if (name.front() == '=') {
      key += "%3D";
    } else if (name.starts_with("%3D") || name.starts_with("%25")) {
      key += "%25";
    } else {
      key += name.front();
    }
  }
  return key;
}

/// GNU's format 1.0. The last extent marks the file's end, even if it is empty.
std::string sparse_map_of(const std::vector<Range>& extents, std::uint64_t size) {
  const bool ends_in_hole = extents.empty() || extents.back().offset + extents.back().length < size;
  std::string map = std::to_string(extents.size() + (ends_in_hole ? 1 : 0)) + "\n";
  for (const Range& extent : extents) {
    map += std::to_string(extent.offset) + "\n" + std::to_string(extent.length) + "\n";
  }
  return ends_in_hole ? map + std::to_string(size) + "\n0\n" : map;
}

void add_sparse_records(const Member& member, std::string& records) {
  if (!is_ascii_text(member.name)) add_record("hdrcharset", "BINARY", records);
  add_record("GNU.sparse.major", "1", records);
  add_record("GNU.sparse.minor", "0", records);
  add_record("GNU.sparse.name", member.name, records);
  add_record("GNU.sparse.realsize", std::to_string(member.size), records);
}

/// Puts the owners and the time in the block, or else in records.
void put_owners_and_time(Member& m, UstarBlock& block, std::string& records) {
  m.uid_is_from_pax = !block.put_number(UstarBlock::uid, m.uid);
  m.gid_is_from_pax = !block.put_number(UstarBlock::gid, m.gid);
  if (m.uid_is_from_pax) add_record("uid", std::to_string(m.uid), records);
  if (m.gid_is_from_pax) add_record("gid", std::to_string(m.gid), records);
  if (!block.put_text(UstarBlock::user, m.user)) add_record("uname", m.user, records);
  if (!block.put_text(UstarBlock::group, m.group)) add_record("gname", m.group, records);
  if (!block.put_number(UstarBlock::mtime, static_cast<std::uint64_t>(m.mtime)) ||
      m.mtime_nanoseconds != 0) {
    add_record("mtime", text_of_time(m.mtime, m.mtime_nanoseconds), records);
  }
}

template <class LookUp>
const std::string& remembered_name(std::map<std::uint64_t, std::string>& names, std::uint64_t id,
                                   LookUp look_up) {
  const auto known = names.find(id);
  return known != names.end() ? known->second : names[id] = look_up(id);
}

}  // namespace

std::string PaxWriter::header_of(Member& member, const os::NodeAttributes& attributes,
                                 const std::vector<Range>* extents) {
  UstarBlock block(static_cast<char>(member.kind));
  std::string records;
  std::string gnu_headers;
  std::string map;
  std::uint64_t data_size = member.size;
  if (extents != nullptr) {
    add_sparse_records(member, records);
    // A reader that does not know the format must not give the map and the data the file's name.
    block.put_text(UstarBlock::name,
                   "GNUSparseFile.0/" + member.name.substr(member.name.rfind('/') + 1));
    append_padded(sparse_map_of(*extents, member.size), map);
    data_size = 0;
    for (const Range& extent : *extents) data_size += extent.length;
  } else if (!block.put_name(member.name)) {
    add_long_text("path", 'L', member.name, records, gnu_headers);
  }
  if (!block.put_text(UstarBlock::link, member.link)) {
    add_long_text("linkpath", 'K', member.link, records, gnu_headers);
  }
  if (!block.put_number(UstarBlock::size, map.size() + data_size)) {
    add_record("size", std::to_string(map.size() + data_size), records);
  }
  block.put_number(UstarBlock::mode, member.mode);
  block.put_device(UstarBlock::device_major, member.device_major);
  block.put_device(UstarBlock::device_minor, member.device_minor);
  member.user = user_name(member.uid);
  member.group = group_name(member.gid);
  put_owners_and_time(member, block, records);
  const std::size_t size_without_attributes = records.size();
  add_attributes(attributes, records);
  member.may_have_attributes = records.size() != size_without_attributes;

  std::string header;
  if (!records.empty()) {
    header.reserve(3 * block_size);
    append_extension('x', records, header);
  }
  header += gnu_headers;
  block.append_to(header);
  header += map;
  member.data_offset = member.offset + header.size();
  member.end = member.data_offset + padded(data_size);
  return header;
}

const std::string& PaxWriter::user_name(std::uint64_t id) {
  return remembered_name(users_, id, os::user_name_of);
}

const std::string& PaxWriter::group_name(std::uint64_t id) {
  return remembered_name(groups_, id, os::group_name_of);
}

// As star writes it: "user:ann:rw-:1000". Readers differ on escapes, so an odd name is left out.
std::string PaxWriter::text_of(const std::vector<os::AclEntry>& acl) {
  using Tag = os::AclEntry::Tag;
  std::string text;
  for (const auto& [tag, id, rights] : acl) {
    text += text.empty() ? "" : ",";
    text += tag == Tag::owner || tag == Tag::user           ? "user:"
            : tag == Tag::owning_group || tag == Tag::group ? "group:"
            : tag == Tag::mask                              ? "mask:"
                                                            : "other:";
    const std::string letters = {':', (rights & 4) != 0 ? 'r' : '-', (rights & 2) != 0 ? 'w' : '-',
                                 (rights & 1) != 0 ? 'x' : '-'};
    if (tag != Tag::user && tag != Tag::group) {
      text += letters;
      continue;
    }
    const std::string& name = tag == Tag::user ? user_name(id) : group_name(id);
    const bool is_plain = is_ascii_text(name) && name.find_first_of(" \t\n,:#\\") == name.npos &&
                          name.find_first_not_of("0123456789") != name.npos;
    text += is_plain ? name + letters + ":" + std::to_string(id) : std::to_string(id) + letters;
  }
  return text;
}

void PaxWriter::add_attributes(const os::NodeAttributes& attributes, std::string& records) {
  if (!attributes.access_acl.empty()) {
    add_record("SCHILY.acl.access", text_of(attributes.access_acl), records);
  }
  if (!attributes.default_acl.empty()) {
    add_record("SCHILY.acl.default", text_of(attributes.default_acl), records);
  }
  for (const auto& [name, value] : attributes.xattrs) {
    add_record(key_of_xattr(name), value, records);
  }
}

}  // namespace arc::tar
