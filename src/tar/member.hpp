#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "arc/io.hpp"

namespace arc::tar {

inline constexpr std::uint64_t block_size = 512;
/// For a member's name, its link, and the names of its owners.
inline constexpr std::size_t max_text_size = 65535;
/// No plaintext is longer.
inline constexpr std::uint64_t max_offset = std::uint64_t{1} << 62;

/// A size with the padding that fills its last block.
inline std::uint64_t padded(std::uint64_t size) {
  return (size + block_size - 1) / block_size * block_size;
}

/// The values are tar's type flags, and the index stores them.
enum class Kind : std::uint8_t {
  file = '0',
  hard_link = '1',
  symlink = '2',
  character_device = '3',
  block_device = '4',
  folder = '5',
  fifo = '6',
  other = '?',  ///< such as the rest of a file from another volume
};

/// The records of a pax global header that bear on members, which all share one copy.
class GlobalRecords {
 public:
  static constexpr std::size_t max_size = 65535;

  GlobalRecords() = default;
  explicit GlobalRecords(std::string text)
      : text_(text.empty() ? nullptr : std::make_shared<const std::string>(std::move(text))) {}

  std::string_view text() const { return text_ ? *text_ : std::string_view(); }
  bool operator==(const GlobalRecords& other) const {
    return text_ == other.text_ || text() == other.text();
  }

 private:
  std::shared_ptr<const std::string> text_;
};

/// What `tar tv` shows of a member, and where it lies in the plaintext. Texts are bare bytes.
struct Member {
  Kind kind = Kind::file;
  std::string name;
  std::string link;
  std::string user;
  std::string group;
  std::uint32_t mode = 0;  ///< the low 12 bits
  /// An ACL's mask, where the mode's group bits are not that. bsdtar stores the group's own there.
  std::optional<std::uint8_t> acl_mask;
  /// ACLs or extended attributes, which only its header can give.
  bool may_have_attributes = false;
  std::uint64_t uid = 0;
  std::uint64_t gid = 0;
  /// As in GNU tar, an id from a pax record outranks the owner's name.
  bool uid_is_from_pax = false;
  bool gid_is_from_pax = false;
  std::uint64_t size = 0;  ///< with any holes
  std::int64_t mtime = 0;
  std::uint32_t mtime_nanoseconds = 0;
  std::uint64_t device_major = 0;
  std::uint64_t device_minor = 0;
  std::uint64_t offset = 0;       ///< of its first header block
  std::uint64_t data_offset = 0;  ///< after its last header block
  std::uint64_t end = 0;          ///< where the next member is due
  GlobalRecords globals;          ///< in force for it, and applied above

  /// The name that decides the owner where it is known. Empty if the id does.
  std::string_view user_to_look_up() const { return uid_is_from_pax ? std::string_view() : user; }
  std::string_view group_to_look_up() const { return gid_is_from_pax ? std::string_view() : group; }
  /// As the restored file shows it.
  std::uint32_t mode_with_acl() const { return acl_mask ? (mode & ~070U) | *acl_mask << 3 : mode; }
  bool is_link() const { return kind == Kind::hard_link || kind == Kind::symlink; }
  bool is_device() const { return kind == Kind::character_device || kind == Kind::block_device; }
  Range stored() const { return {offset, end - offset}; }
  bool operator==(const Member&) const = default;
};

/// Takes from `text` what comes before the first `separator`, and drops that too.
std::string_view take_until(std::string_view& text, char separator);
/// Where a name leads below the tar's root: "/a//./b/" gives "a/b", and the root itself is empty.
std::string path_of(std::string_view name);
/// Whether one of the path's parts is "..".
bool climbs(std::string_view path);
/// tar stores a file that it is given twice as a hard link to itself.
bool links_to_itself(const Member& member);

}  // namespace arc::tar
