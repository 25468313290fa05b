#pragma once

#include <array>
#include <exception>
#include <memory>
#include <vector>

#include "tar/member.hpp"

struct archive;
struct archive_entry;

namespace arc::tar {

/// The bytes of a tar, by offset.
class TarInput {
 public:
  virtual ~TarInput() = default;
  /// From 1 to `wanted` bytes, or none at the end. They hold until the next call.
  virtual Bytes from(std::uint64_t offset, std::uint64_t wanted) = 0;
};

struct MemberHeader {
  Member member;
  /// The parts of the file that are not holes. They are stored in a row, from its `data_offset`.
  std::vector<Range> extents;
  /// All that libarchive read, such as xattrs and ACLs.
  archive_entry* entry = nullptr;
};

enum class Found {
  member,
  end_mark,
  nothing,  ///< the input ends at or before the offset
  cut,      ///< the input ends inside the header
  nonsense,
  too_long,  ///< a member with a text past `max_text_size`; its offsets hold
};

/// Has libarchive read a member's header, in any tar format, at any offset. It reads no data.
class HeaderParser {
 public:
  explicit HeaderParser(TarInput& input) : input_(input) {}

  /// Passes on what the input throws.
  Found parse(std::uint64_t offset);
  /// After `Found::member`, until the next `parse`.
  const MemberHeader& header() const { return header_; }
  /// How far the last `parse` went. After `Found::end_mark` that is within its zeros.
  std::uint64_t position() const { return cursor_; }
  /// The block that was read last.
  Bytes block() const { return block_; }
  /// After `Found::nonsense`.
  const std::string& complaint() const { return complaint_; }

 private:
  struct FreeReader {
    void operator()(archive* reader) const;
  };

  bool load_block();
  bool hand_block() noexcept;
  bool start_reader();
  Found read_header();
  Found complain(const char* complaint);
  std::uint64_t consumed_offset() const;
  void describe_entry();
  bool map_extents();

  TarInput& input_;
  std::array<std::uint8_t, block_size> block_{};
  bool block_is_waiting_ = false;
  std::uint64_t start_ = 0;
  std::uint64_t cursor_ = 0;  ///< the offset after all that libarchive was given or has skipped
  std::uint64_t passed_ = 0;  ///< how many bytes that is
  std::string handed_;        ///< the blocks of this header
  bool ran_out_ = false;
  std::exception_ptr failure_;
  MemberHeader header_;
  std::string complaint_;
  std::unique_ptr<archive, FreeReader> reader_;
};

/// Zeros up to this size are a tar with no members. More are likely to be a blank disk.
inline constexpr std::uint64_t max_empty_tar_size = std::uint64_t{1} << 20;
bool is_zeros(Bytes bytes);
/// The program whose compressed output starts like this, or nothing.
std::string_view compressor_of(Bytes start);

}  // namespace arc::tar
