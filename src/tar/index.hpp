#pragma once

#include <vector>

#include "tar/member.hpp"

// The index's bytes, as "The index" in spec/format.md defines them.
namespace arc::tar {

/// What follows the last member in the index. The index stores the values.
enum class IndexEnding : std::uint8_t {
  whole = 0,         ///< the tar's end mark, and then only zeros
  more_follows = 1,  ///< the tar's end mark, and then other data
  no_tar = 2,
  partial = 3,  ///< the writer could not go on, so there may be more members
};

inline constexpr std::string_view index_magic = "tar index 1b\n";
/// Of the first edition, which is all that arc 1.1 reads and writes.
inline constexpr std::string_view old_index_magic = "tar index 1\n";

/// An index is `magic`, a record for each member, and `end_record`.
class IndexEncoder {
 public:
  /// Takes the members in their order. The result holds until the next call.
  std::string_view record_of(const Member& member);
  /// Known after the last record: the old one, wherever that leaves a reader in no doubt.
  std::string_view magic() const { return fits_old_edition_ ? old_index_magic : index_magic; }
  static std::string end_record(IndexEnding ending);

 private:
  void put_number(std::uint64_t value);
  void put_text(const std::string& text, std::string& previous);

  std::string record_;
  Member previous_;
  bool fits_old_edition_ = true;
};

/// Reads an index in flat memory. It throws `Code::damaged` for an ill-formed one, and
/// `Code::unsupported` for one of another version.
class IndexDecoder {
 public:
  explicit IndexDecoder(Source& source) : source_(source) {}

  /// Holds until the next call. Null once the end record has been read: call no more.
  const Member* next();
  IndexEnding ending() const { return ending_; }
  bool is_old() const { return is_old_; }

 private:
  void take_magic();
  std::uint64_t take_end_after(std::uint64_t start);
  void take_globals();
  void take_member(Kind kind);
  void take_mode_and_ids();
  std::uint8_t take_byte();
  std::uint64_t take_number(std::uint64_t most = UINT64_MAX);
  void take_text(std::string& text);

  Source& source_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(65536);
  Bytes unread_;
  Member member_;
  std::string last_link_;
  bool is_old_ = false;
  IndexEnding ending_ = IndexEnding::partial;
};

}  // namespace arc::tar
