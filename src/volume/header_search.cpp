#include "volume/header_search.hpp"

#include "arc/error.hpp"
#include "format/layout.hpp"
#include "os/search.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

class HeaderSearch {
 public:
  HeaderSearch(const Volumes& volumes, const std::function<bool(FoundHeader)>& accept)
      : volumes_(volumes), accept_(accept) {}

  bool run(Reach reach) const {
    if (auto first = header_at_start(volumes_); first && accept_(std::move(*first))) return true;
    if (!volumes_.seekable()) return within(0, {1, near_distance});
    const std::size_t last = volumes_.parts().size() - 1;
    if (reach == Reach::ends) return at_end(last);
    for (std::size_t part = 0; part <= last; ++part) {
      const Range start = part == 0 ? Range{1, near_distance} : Range{0, max_header_size};
      if (within(part, start) || at_end(part)) return true;
    }
    for (std::size_t part = 0; reach == Reach::everywhere && part <= last; ++part) {
      if (within(part, {})) return true;
    }
    return false;
  }

 private:
  bool at_end(std::size_t part) const {
    const auto file = volumes_.open(part);
    std::uint64_t end = file->size();
    // Tapes pad with NULs.
    for (const std::uint64_t limit = end - std::min(end, near_distance); end > limit;) {
      const std::size_t size = at_most(end, max_header_size);
      const std::size_t solid = length_before_nuls(read_up_to(*file, end - size, size));
      end -= size - solid;
      if (solid != 0) break;
    }
    return within(part, range_between(end - at_most(end, max_header_size), end));
  }

  bool within(std::size_t part, Range range) const {
    constexpr std::size_t step = 256 * KiB;
    Window window(volumes_.open(part), range);
    std::uint64_t wasted = 0;
    for (std::uint64_t offset = range.offset;; ++offset) {
      window.move_to(offset);
      const Bytes ahead = window.peek(offset, std::max(window.buffered(), header_lead));
      const auto found = os::find_bytes(ahead, bytes_of(header_marker));
      if (!found) {
        const std::size_t seen = ahead.size();
        if (window.peek(offset, seen + step).size() == seen) return false;
        offset += seen - std::min(seen, header_marker.size());
        continue;
      }
      offset += *found;
      const std::uint64_t size = declared_header_size(window.peek(offset, header_lead)).value_or(0);
      // False starts may cost only so much for each byte passed.
      if (!is_header_size(size) || wasted > 4 * (offset - range.offset) + MiB) continue;
      const Bytes bytes = window.peek(offset, static_cast<std::size_t>(size));
      if (bytes.size() == size && header_checksum_matches(bytes) &&
          accept_({{part, offset}, {bytes.begin(), bytes.end()}})) {
        return true;
      }
      wasted += size;
    }
  }

  const Volumes& volumes_;
  const std::function<bool(FoundHeader)>& accept_;
};

}  // namespace

ByteVector read_up_to(const RandomSource& file, std::uint64_t offset, std::size_t size) {
  ByteVector bytes(size);
  std::vector<Range> unreadable;
  bytes.resize(read_around_faults(file, offset, bytes, unreadable));
  return bytes;
}

std::optional<FoundHeader> header_at_start(const Volumes& volumes, std::size_t part) {
  const auto file = volumes.open(part);
  constexpr std::size_t id_size = sizeof(ArchiveId);
  ByteVector bytes = read_up_to(*file, 0, Parameters{}.header_size + id_size);
  const auto found = [&](std::size_t size, bool mended) {
    const Bytes next = Bytes(bytes).subspan(size, std::min(id_size, bytes.size() - size));
    return FoundHeader{
        {part, 0}, {next.data() - size, next.data()}, mended, {next.begin(), next.end()}};
  };
  if (const std::uint64_t declared = declared_header_size(bytes).value_or(0);
      is_header_size(declared)) {
    const auto size = static_cast<std::size_t>(declared);
    if (size > Parameters{}.header_size) bytes = read_up_to(*file, 0, size + id_size);
    if (size <= bytes.size() && header_checksum_matches(Bytes(bytes).first(size)))
      return found(size, false);
  }
  // A flipped bit may be in the size, so each size is tried.
  bytes = read_up_to(*file, 0, max_header_size + id_size);
  for (std::size_t size = header_unit; size <= bytes.size(); size += header_unit) {
    if (mend_header_bit(MutableBytes(bytes).first(size))) return found(size, true);
  }
  return std::nullopt;
}

bool search_any_headers(const Volumes& volumes, Reach reach,
                        const std::function<bool(FoundHeader)>& accept) {
  return HeaderSearch(volumes, accept).run(reach);
}

bool search_headers(const Volumes& volumes, Reach reach,
                    const std::function<bool(HeaderCopy)>& accept) {
  return search_any_headers(volumes, reach, [&](FoundHeader found) {
    HeaderCopy copy{{}, std::move(found.bytes), found.at == Location{} && !found.mended};
    try {
      copy.header = parse_header(copy.bytes);
    } catch (const Error&) {
      return false;
    }
    return accept(std::move(copy));
  });
}

std::optional<Prefix> early_prefix(const RandomSource& file, Parameters layout,
                                   std::uint32_t from) {
  constexpr std::uint32_t frames_to_try = 8;
  for (std::uint32_t frame = from; frame < frames_to_try; ++frame) {
    const ByteVector bytes = read_up_to(file, data_offset(frame, layout), prefix_size);
    if (bytes.size() < prefix_size) break;
    copy_bytes(Bytes(bytes).first(layout.id.size()), layout.id.data());
    const auto prefix = parse_prefix(bytes, layout);
    if (prefix && prefix->frame == frame) return prefix;
  }
  return std::nullopt;
}

}  // namespace arc::detail
