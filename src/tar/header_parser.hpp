#pragma once

#include <array>

#include "tar/member_header.hpp"
#include "tar/pax.hpp"
#include "tar/ustar.hpp"

namespace arc::tar {

/// The bytes of a tar, by offset.
class TarInput {
 public:
  virtual ~TarInput() = default;
  /// From 1 to `wanted` bytes, or none at the end. They hold until the next call.
  virtual Bytes from(std::uint64_t offset, std::uint64_t wanted) = 0;
};

enum class Found {
  member,
  end_mark,
  nothing,  ///< the input ends at or before the offset
  cut,      ///< the input ends inside the header
  nonsense,
  too_long,  ///< a member with a text past `max_text_size`; its offsets hold
};

/// Reads a member's header, in any tar format, at any offset. It reads no data.
class HeaderParser {
 public:
  explicit HeaderParser(TarInput& input) : input_(input) {}

  /// With the global records of the member that was parsed last, unless an end mark came since.
  /// Passes on what the input throws.
  Found parse(std::uint64_t offset);
  /// Says which are in force instead, after a jump.
  void set_globals(GlobalRecords globals) { globals_ = std::move(globals); }
  const GlobalRecords& globals() const { return globals_; }

  /// After `Found::member`, until the next `parse`.
  const MemberHeader& header() const { return header_; }
  MemberHeader& header() { return header_; }
  /// How far the last `parse` went. After `Found::end_mark` that is within its zeros.
  std::uint64_t position() const { return cursor_; }
  /// The block that was read last.
  Bytes block() const { return block_; }
  /// After `Found::nonsense` or `Found::cut`: whether what was there started like a header.
  bool has_begun_header() const;
  /// After `Found::nonsense`.
  const std::string& complaint() const { return complaint_; }

 private:
  /// What the blocks before a member's own block hold.
  struct Extensions {
    std::optional<GlobalRecords> globals;
    std::string pax, long_name, long_link, solaris_acl;
    bool are_for_member = false;
  };

  Found read_header();
  std::string_view next_block();
  bool take_extension(std::string_view block);
  void read_body(std::uint64_t size, std::string& body);
  void describe_member(std::string_view block);
  void place_data(std::string_view block, PaxStorage& pax);

  TarInput& input_;
  UstarReader ustar_;
  GlobalRecords globals_;
  std::array<std::uint8_t, block_size> block_{};
  std::uint64_t start_ = 0;
  std::uint64_t cursor_ = 0;
  Extensions extensions_;
  MemberHeader header_;
  std::string complaint_;
};

/// What a folder held when a GNU incremental tar was made: texts that each end in a NUL.
std::string read_dumpdir(const MemberHeader& header, TarInput& input);

/// Zeros up to this size are a tar with no members. More are likely to be a blank disk.
inline constexpr std::uint64_t max_empty_tar_size = std::uint64_t{1} << 20;
bool is_zeros(Bytes bytes);
/// The first block from `offset` on that is not all zeros.
std::optional<std::uint64_t> first_other_than_zero(TarInput& input, std::uint64_t offset);
/// The program whose compressed output starts like this, or nothing.
std::string_view compressor_of(Bytes start);

}  // namespace arc::tar
