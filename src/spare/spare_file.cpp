#include "spare/spare_file.hpp"

#include "crypto/crc64.hpp"
#include "volume/header_search.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t usual_spare_text = 64 * KiB;

std::optional<FoundSpareText> spare_text_in(ByteVector bytes) {
  auto text = parse_spare_text(bytes);
  if (!text) return std::nullopt;
  return FoundSpareText{std::move(*text), std::move(bytes)};
}

std::optional<FoundSpareText> spare_text_at_start(const RandomSource& file) {
  ByteVector bytes = read_up_to(file, 0, usual_spare_text);
  const auto size = declared_text_size(bytes);
  if (!size) return std::nullopt;
  if (*size > bytes.size()) bytes = read_up_to(file, 0, *size);
  bytes.resize(*size);
  return spare_text_in(std::move(bytes));
}

std::optional<FoundSpareText> spare_text_at_end(const RandomSource& file) {
  for (const std::size_t reach : {usual_spare_text, most_spare_text}) {
    const std::size_t size = at_most(file.size(), reach);
    const ByteVector tail = read_up_to(file, file.size() - size, size);
    const std::size_t start = text_of(tail).rfind(spare_first_line);
    if (start == std::string_view::npos) continue;
    const Bytes rest = Bytes(tail).subspan(start);
    return spare_text_in({rest.begin(), rest.begin() + length_before_nuls(rest)});
  }
  return std::nullopt;
}

}  // namespace

SpareRecords::SpareRecords(const SparePlan& plan, std::size_t segments, Bytes text)
    : block_size_(plan.block_size),
      stripes_(plan.stripes()),
      segments_(segments),
      text_size_(text.size()) {
  store_big_endian(crc64(text.first(text.size() - checksum_line_size)), checksum_.data());
}

std::uint64_t SpareRecords::offset_of(std::uint64_t stripe) const {
  return text_size_ + stripe * record_size();
}

std::uint64_t SpareRecords::seal_of(std::uint64_t stripe, Bytes table) const {
  ByteArray<sizeof stripe> number{};
  store_big_endian(stripe, number.data());
  return crc64(table.first(table_size() - crc_size), crc64(number, crc64(checksum_)));
}

ByteVector SpareRecords::table_for(std::uint64_t stripe, Bytes block,
                                   std::span<const std::uint64_t> sums) const {
  ByteVector table(table_size());
  for (std::size_t i = 0; i < segments_; ++i) store_big_endian(sums[i], &table[i * crc_size]);
  store_big_endian(crc64(block), &table[segments_ * crc_size]);
  store_big_endian(seal_of(stripe, table), &table[(segments_ + 1) * crc_size]);
  return table;
}

std::optional<BlockSums> SpareRecords::sums_in(std::uint64_t stripe, Bytes table) const {
  const auto entry = [&](std::size_t i) {
    return load_big_endian<std::uint64_t>(&table[i * crc_size]);
  };
  if (entry(segments_ + 1) != seal_of(stripe, table)) return std::nullopt;
  BlockSums sums(segments_);
  for (std::size_t i = 0; i < segments_; ++i) sums[i] = entry(i);
  return sums;
}

std::optional<BlockSums> SpareRecords::sums_of_sound(std::uint64_t stripe, Bytes record) const {
  const Bytes table = record.subspan(block_size_);
  const auto due = load_big_endian<std::uint64_t>(&table[segments_ * crc_size]);
  return due == crc64(record.first(block_size_)) ? sums_in(stripe, table) : std::nullopt;
}

std::optional<FoundSpareText> find_spare_text(const RandomSource& file) {
  auto found = spare_text_at_start(file);
  return found ? std::move(found) : spare_text_at_end(file);
}

void SpareFile::read_records(std::uint64_t first_stripe, MutableBytes out) const {
  std::vector<Range> unreadable;
  const std::size_t count =
      read_around_faults(*open_object(object), records.offset_of(first_stripe), out, unreadable);
  std::ranges::fill(out.subspan(count), 0);
}

void SpareFile::read_sums(std::uint64_t first_stripe,
                          std::span<std::optional<BlockSums>> sums) const {
  const auto file = open_object(object);
  Window window(std::shared_ptr<const RandomSource>(std::shared_ptr<void>(), file.get()),
                {records.offset_of(first_stripe), sums.size() * records.record_size()});
  ByteVector table(records.table_size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const std::uint64_t at = records.offset_of(first_stripe + i + 1) - table.size();
    if (window.glimpse(at, table) != table.size()) return;
    window.move_to(at);
    if (!sums[i]) sums[i] = records.sums_in(first_stripe + i, table);
  }
}

std::optional<Range> SpareFile::flaw_in_ends() const {
  const auto file = open_object(object);
  const std::size_t size = records.text_size();
  const ByteVector first = read_up_to(*file, 0, size);
  if (!parse_spare_text(first)) return Range{0, size};
  const std::uint64_t last = records.file_size() - size;
  if (file->size() == records.file_size() && first == read_up_to(*file, last, size)) return {};
  return range_between(last, std::max(file->size(), records.file_size()));
}

}  // namespace arc::detail
