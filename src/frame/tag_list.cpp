#include "frame/tag_list.hpp"

#include <utility>

namespace arc::detail {
namespace {

using StoredNumber = ByteArray<sizeof(std::uint64_t)>;

StoredNumber stored_number(std::uint64_t number) {
  StoredNumber bytes{};
  store_big_endian(number, bytes.data());
  return bytes;
}

}  // namespace

void TagDigest::add(std::uint64_t chunk, Bytes tags) {
  if (std::exchange(chunk_, chunk) != chunk) chunk_starts_.add(stored_number(size_));
  tags_.add(tags);
  size_ += tags.size();
}

bool TagDigest::operator==(const TagDigest& other) const {
  return value() == other.value() && chunk_starts_.value() == other.chunk_starts_.value();
}

void TagList::add(std::uint64_t chunk, Bytes tags) {
  digest_.add(chunk, tags);
  if (failure_) return;
  try {
    if (chunk == chunks()) chunk_starts_.add(stored_number(tags_.size()));
    tags_.add(tags);
  } catch (const Error& error) {
    failure_ = error;
  }
}

std::uint64_t TagList::chunks() const {
  return failure_ ? 0 : chunk_starts_.size() / sizeof(StoredNumber);
}

std::uint64_t TagList::start_of(std::uint64_t chunk) const {
  if (chunk >= chunks()) return tags_.size();
  StoredNumber start{};
  chunk_starts_.read_at(chunk * start.size(), start);
  return load_big_endian<std::uint64_t>(start.data());
}

Range TagList::place_of(std::uint64_t chunk) const {
  return range_between(start_of(chunk), start_of(chunk + 1));
}

bool TagList::holds(const Prefix& prefix, Bytes tag) const {
  const Range chunk = place_of(prefix.chunk);
  if (prefix.frame >= chunk.length / tag_size) return false;
  ByteArray<tag_size> listed{};
  read_at(chunk.offset + std::uint64_t{prefix.frame} * tag_size, listed);
  return same_bytes(listed, tag);
}

}  // namespace arc::detail
