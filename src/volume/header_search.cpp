#include "volume/header_search.hpp"

#include "base/search.hpp"
#include "format/foreign.hpp"
#include "format/layout.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

/// Parity puts a second header copy within this distance of the start.
constexpr std::uint64_t near_distance = max_group_bytes + 2 * max_header_size;

ByteVector read_up_to(const RandomSource& file, std::uint64_t offset, std::size_t size) {
  ByteVector bytes(size);
  std::vector<Range> unreadable;
  bytes.resize(read_around_faults(file, offset, bytes, unreadable));
  return bytes;
}

class HeaderSearch {
 public:
  HeaderSearch(const Volumes& volumes, std::function<bool(HeaderCopy)> accept)
      : volumes_(volumes), accept_(std::move(accept)) {}

  bool at_start() {
    const auto file = volumes_.open(0);
    ByteVector bytes = read_up_to(*file, 0, Parameters{}.header_size);
    const std::uint64_t size = declared_header_size(bytes).value_or(0);
    if (!is_header_size(size)) return false;
    if (size > bytes.size()) bytes = read_up_to(*file, 0, static_cast<std::size_t>(size));
    if (size > bytes.size()) return false;
    bytes.resize(static_cast<std::size_t>(size));
    return header_checksum_matches(bytes) && offer(bytes, true);
  }

  bool elsewhere(Reach reach) {
    if (mended_start()) return true;
    if (!volumes_.seekable()) return within(0, {0, near_distance});
    const std::size_t last = volumes_.parts().size() - 1;
    if (at_end(last)) return true;
    if (reach == Reach::ends) return false;
    for (std::size_t part = 0; part <= last; ++part) {
      if (within(part, {0, part == 0 ? near_distance : max_header_size}) || at_end(part))
        return true;
    }
    for (std::size_t part = 0; reach == Reach::everywhere && part <= last; ++part) {
      if (within(part, {})) return true;
    }
    return false;
  }

  /// Why the first copy that passed its checksum could not be used.
  const std::optional<Error>& refusal() const { return refusal_; }

 private:
  bool offer(Bytes bytes, bool is_first) {
    std::optional<Header> header;
    try {
      header = parse_header(bytes);
    } catch (const Error& error) {
      if (!refusal_) refusal_ = error;
    }
    return header && accept_({std::move(*header), {bytes.begin(), bytes.end()}, is_first});
  }

  // The flipped bit may be in the size, so each size is tried.
  bool mended_start() {
    ByteVector start = read_up_to(*volumes_.open(0), 0, max_header_size);
    for (std::size_t size = header_unit; size <= start.size(); size += header_unit) {
      const MutableBytes bytes = MutableBytes(start).first(size);
      if (mend_header_bit(bytes)) return offer(bytes, false);
    }
    return false;
  }

  bool at_end(std::size_t part) {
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

  bool within(std::size_t part, Range range) {
    constexpr std::size_t step = 256 * KiB;
    Window window(volumes_.open(part), range);
    std::uint64_t wasted = 0;
    for (std::uint64_t offset = range.offset;; ++offset) {
      window.move_to(offset);
      const Bytes ahead = window.peek(offset, std::max(window.buffered(), header_lead));
      const auto found = find_bytes(ahead, bytes_of(header_marker));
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
      if (bytes.size() == size && header_checksum_matches(bytes) && offer(bytes, false))
        return true;
      wasted += size;
    }
  }

  const Volumes& volumes_;
  std::function<bool(HeaderCopy)> accept_;
  std::optional<Error> refusal_;
};

Error why_no_header(const Volumes& volumes, Bytes start) {
  const std::string& name = volumes.parts().front().name;
  const std::size_t solid = length_before_nuls(start);
  const auto declared = declared_header_size(start);
  if (declared && !is_header_size(*declared)) {
    return {
        Code::unsupported,
        name + ": a header of " + std::to_string(*declared) + " bytes is past the format's limit",
        "the archive needs a newer arc, or is damaged: try OpenOptions::header with an intact "
        "header"};
  }
  const std::string_view text = text_of(start.first(solid));
  const bool starts_well = header_marker.starts_with(text) || known_format(text) ||
                           known_format(std::string(text) + "\n");
  if (start.empty() || (solid != 0 && starts_well && solid < declared.value_or(header_lead))) {
    return {Code::truncated,
            name + (start.empty() ? " is empty" : " is cut short, inside its first header"),
            "its writer or a copy did not finish", 0};
  }
  if (resembles_archive(start) || early_prefix(*volumes.open(0), {}, 1)) {
    return {Code::damaged, name + ": the header is damaged, and no intact copy was found",
            std::string(volumes.seekable() ? "arc::verify() searches the whole archive for one"
                                           : "in a file, arc can reach the later copies") +
                "; or give a saved header or another chunk with OpenOptions::header",
            0};
  }
  return {Code::unsupported, name + " is not an arc archive",
          "if it is one whose start was destroyed, give a saved header or a chunk with "
          "OpenOptions::header"};
}

}  // namespace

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

bool search_headers(const Volumes& volumes, Reach reach,
                    const std::function<bool(HeaderCopy)>& accept) {
  HeaderSearch search(volumes, accept);
  return search.at_start() || search.elsewhere(reach);
}

HeaderCopy find_header(const Volumes& volumes, bool search_everywhere) {
  HeaderCopy found;
  HeaderSearch search(volumes, [&](HeaderCopy copy) {
    found = std::move(copy);
    return true;
  });
  if (search.at_start()) return found;

  const std::string& name = volumes.parts().front().name;
  const ByteVector start = read_up_to(*volumes.open(0), 0, max_header_size);
  // Damage can look like the short signature of another format, so the ends are searched anyway.
  const auto foreign = recognise_foreign(start, name);
  const bool is_explained = foreign || search.refusal();
  if (search.elsewhere(search_everywhere && !is_explained ? Reach::everywhere : Reach::near_ends)) {
    return found;
  }
  if (const auto& refusal = search.refusal()) {
    throw Error(refusal->code(), name + ": " + refusal->what(), refusal->hint());
  }
  throw foreign ? *foreign : why_no_header(volumes, start);
}

}  // namespace arc::detail
