#include "arc/info.hpp"

#include "base/access.hpp"
#include "base/options.hpp"
#include "format/public_label.hpp"
#include "format/slot_info.hpp"
#include "read/range_read.hpp"
#include "storage/storage.hpp"

namespace arc {
namespace detail {
namespace {

Info info_from_header(const Header& header) {
  const Parameters& p = header.parameters;
  Info info;
  info.format = p.format();
  info.archive_id = to_hex(p.id);
  info.label = public_label_of(header);
  info.cipher = p.cipher;
  info.mac = name_of(p.mac);
  info.header_size = p.header_size;
  info.chunk_size = p.chunk_size;
  info.frame_size = p.frame_size;
  info.compression = p.compression;
  info.compression_level = p.level;
  info.block_size = p.block_size;
  info.group_data_frames = p.group_data;
  info.group_parity_frames = p.group_parity;
  info.linked = !p.planned;
  info.generation = header.generation;
  info.slots = slot_info(header);
  info.annex.assign(p.annex.begin(), p.annex.end());
  return info;
}

/// Which chunks the storage holds, by the frames at its ends and the names in between.
struct Holdings {
  Holdings(Volumes& volumes, const Parameters& parameters) {
    if (!volumes.seekable()) return;
    const Locator locator(volumes, parameters);
    missing = locator.missing_chunks();
    sighting = locator.last_frame();
    if (sighting) last = sighting->prefix;
    const auto first = volumes.parts().front().chunk ? std::nullopt : locator.first_frame();
    if (first && first->prefix.chunk != 0) missing.push_back({0, first->prefix.chunk});
    if (!last) {
      missing = {Range{}};
    } else if (!last->ends_archive() && last->ends_chunk()) {
      missing.push_back({std::uint64_t{last->chunk} + 1, Range::to_end});
    }
  }

  bool has_end() const { return last && last->ends_archive(); }

  /// With an annex this reads the last of the data, which may be in cold storage.
  std::optional<Prefix> end_of_data(Volumes& volumes, const Parameters& parameters) const {
    const auto seen = Locator(volumes, parameters).before_annex(sighting);
    return seen && seen->prefix.ends_content() ? std::optional(seen->prefix) : std::nullopt;
  }

  std::optional<Sighting> sighting;
  std::optional<Prefix> last;
  std::vector<Range> missing;
};

std::string file_of_chunk(const Volumes& volumes, std::uint64_t chunk, bool present) {
  const std::vector<Part>& parts = volumes.parts();
  if (present) {
    const auto after = std::partition_point(parts.begin() + 1, parts.end(),
                                            [&](const Part& part) { return part.chunk <= chunk; });
    return std::prev(after)->name;
  }
  const std::string& known = parts.front().name;
  const std::string stem = chunk_number_in_name(known) ? known.substr(0, known.rfind('.')) : "*";
  return chunk < max_chunk_files ? chunk_file_name(stem, chunk) : "";
}

}  // namespace
}  // namespace detail

Info info(const Archive& archive, const Keys& keys, const Context& context) {
  detail::ReadSession session(archive, keys.empty() ? nullptr : &keys, context);
  session.warn_if_first_copy_is_damaged();
  const detail::Parameters& p = session.parameters();
  Info info = detail::info_from_header(session.copy().header);
  info.header = session.copy().bytes;
  info.authenticated = session.key() != nullptr;
  info.opened_slot = session.opened_slot();
  if (const auto* key = session.key()) info.fingerprint = detail::to_hex(fingerprint_of(*key, p));
  info.signature = session.signature();
  info.stored_size = session.volumes().size();
  const detail::Holdings holdings(session.volumes(), p);
  for (const Range run : holdings.missing) {
    info.missing_chunks.push_back({run.offset, {}});
    if (run.length != Range::to_end) info.missing_chunks.back().count = run.length;
  }
  const auto end = holdings.end_of_data(session.volumes(), p);
  if (!end || !holdings.last) return info;

  const detail::Prefix& last = *end;
  if (const auto doubt = session.files_after(last.chunk)) {
    session.warn(doubt->what());
  } else if (info.authenticated) {
    detail::SeekIndex index(session);
    info.plaintext_size = authenticated_size(session, index);
    info.chunks = p.last_chunk_of(*info.plaintext_size) + 1;
  } else {
    info.chunks = std::uint64_t{last.chunk} + 1;
    if (!p.compressed() || last.length == 0) {
      info.plaintext_size = last.chunk * p.chunk_size + body_end(last, p);
    }
  }
  if (p.has_annex()) {
    info.chunks.reset();
    if (holdings.has_end()) info.chunks = std::uint64_t{holdings.last->chunk} + 1;
  }
  return info;
}

std::vector<ChunkFile> chunks_holding(const Archive& archive, Range range) {
  detail::Volumes& volumes = detail::Access::storage(archive).volumes();
  const detail::Parameters& p = detail::Access::storage(archive).parameters();
  const detail::Holdings holdings(volumes, p);
  const std::uint64_t last_held = holdings.last ? holdings.last->chunk : 0;
  const std::uint64_t end =
      detail::end_of({range.offset, std::max<std::uint64_t>(range.length, 1)});
  if (end == Range::to_end && !volumes.seekable()) {
    throw Error(Code::usage, "a pipe does not show where the archive ends",
                "add " + option::length);
  }
  std::uint64_t first = range.offset / archive.chunk_size();
  std::uint64_t last =
      end == Range::to_end ? std::max(first, last_held) : (end - 1) / archive.chunk_size();
  if (const auto data_end = last >= last_held ? holdings.end_of_data(volumes, p) : std::nullopt) {
    // A range past the end needs the last chunk, to show that it is.
    first = std::min<std::uint64_t>(first, data_end->chunk);
    last = std::min<std::uint64_t>(last, data_end->chunk);
  }
  if (last - first >= detail::max_chunk_files) {
    throw Error(Code::usage, "that range spans more than a million chunks",
                "ask for a shorter one");
  }
  std::vector<ChunkFile> files;
  for (std::uint64_t chunk = first; chunk <= last; ++chunk) {
    const bool present =
        !volumes.seekable() ||
        (chunk <= last_held && !detail::overlaps_any(holdings.missing, {chunk, 1}));
    files.push_back({chunk, detail::file_of_chunk(volumes, chunk, present), present});
  }
  return files;
}

}  // namespace arc
