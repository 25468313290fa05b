#pragma once

#include <span>

#include "spare/text.hpp"
#include "storage/storage.hpp"

// One spare file: its text, and its records.
namespace arc::detail {

using BlockSums = std::vector<std::uint64_t>;  ///< the CRC of each block of a stripe

/// Where the records of one spare lie, and what ties them to it.
class SpareRecords {
 public:
  SpareRecords(const SparePlan& plan, std::size_t segments, Bytes text);

  std::size_t text_size() const { return text_size_; }
  std::size_t table_size() const { return (segments_ + 2) * crc_size; }
  std::size_t record_size() const { return block_size_ + table_size(); }
  std::uint64_t offset_of(std::uint64_t stripe) const;
  std::uint64_t file_size() const { return offset_of(stripes_) + text_size_; }

  /// What follows `block` in its record.
  ByteVector table_for(std::uint64_t stripe, Bytes block,
                       std::span<const std::uint64_t> sums) const;
  /// Nothing if the table is damaged.
  std::optional<BlockSums> sums_in(std::uint64_t stripe, Bytes table) const;
  /// The same, and nothing if the record's block is damaged.
  std::optional<BlockSums> sums_of_sound(std::uint64_t stripe, Bytes record) const;

 private:
  std::uint64_t seal_of(std::uint64_t stripe, Bytes table) const;

  std::size_t block_size_;
  std::uint64_t stripes_;
  std::size_t segments_;
  std::size_t text_size_;
  ByteArray<crc_size> checksum_{};
};

struct FoundSpareText {
  SpareText text;
  ByteVector bytes;
};

/// From the file's start, or else from its end.
std::optional<FoundSpareText> find_spare_text(const RandomSource& file);

/// A spare whose text is known. It is opened for each read, since there may be thousands.
struct SpareFile {
  Object object;
  std::uint32_t number;
  unsigned row;  ///< its number within its group
  SpareRecords records;

  /// What cannot be had comes back as zeros, which no checksum passes.
  void read_records(std::uint64_t first_stripe, MutableBytes out) const;
  /// Fills in those that are still unknown.
  void read_sums(std::uint64_t first_stripe, std::span<std::optional<BlockSums>> sums) const;
  /// Nothing if it has its size, and both copies of its text.
  std::optional<Range> flaw_in_ends() const;
};

}  // namespace arc::detail
