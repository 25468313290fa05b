#include "scan/mender.hpp"

#include "format/header.hpp"
#include "format/layout.hpp"
#include "volume/window.hpp"

namespace arc::detail {

std::vector<Mender::Shape> Mender::shapes(Bytes start) const {
  const Parameters& p = parameters_;
  if (start.size() < prefix_size) return {};
  if (bit_distance(start.first(first_line_size), bytes_of(first_line_of(p.format()))) <= 1) {
    return {{Record::Kind::header, p.header_size}};
  }
  if (bit_distance(start.first(p.id.size()), p.id) > 1) return {};
  if (p.has_parity()) return {{Record::Kind::frame, p.stride()}};

  std::vector<Shape> found;
  const auto length = load_big_endian<std::uint32_t>(&start[length_field_offset]);
  if (length <= p.frame_size) found.push_back({Record::Kind::frame, length + frame_overhead});
  ByteArray<prefix_size> trial{};
  copy_bytes(start.first(prefix_size), trial.data());
  for (std::uint32_t bit = 1; bit != 0; bit <<= 1) {
    store_big_endian(length ^ bit, &trial[length_field_offset]);
    if (const auto prefix = parse_prefix(trial, p)) {
      found.push_back({Record::Kind::frame, stored_size(*prefix, p)});
    }
  }
  return found;
}

bool Mender::mend(Record& record) const {
  if (record.kind == Record::Kind::header) {
    record.mended = mend_header_bit(record.bytes) && names_archive(record.bytes, parameters_.id);
  } else {
    record.mended = (mend_frame_bit(record.bytes) || mend_from_twin(record)) &&
                    accept_frame(record, parameters_);
  }
  return record.mended;
}

bool Mender::mend_from_twin(const Record& record) const {
  if (twin_ == nullptr) return false;
  std::optional<std::size_t> part = 0;
  if (const auto chunk = volumes_.parts()[record.at.part].chunk)
    part = twin_->part_named_for(*chunk);
  if (!part) return false;
  ByteVector other(record.bytes.size());
  std::vector<Range> unreadable;
  const std::size_t count =
      read_around_faults(*twin_->open(*part), record.at.offset, other, unreadable);
  // If bytes have shifted, a sound twin is another frame. `SecondCopy` puts it where it belongs.
  return count == other.size() && !frame_crc_matches(other) &&
         mend_frame_from_twin(record.bytes, other, record.at.offset);
}

bool accept_frame(Record& record, const Parameters& parameters) {
  const auto prefix = parse_prefix(record.bytes, parameters);
  if (!prefix || stored_size(*prefix, parameters) != record.size) return false;
  record.kind = Record::Kind::frame;
  record.prefix = *prefix;
  return true;
}

}  // namespace arc::detail
