#include "volume/own_header.hpp"

#include <numeric>

#include "base/options.hpp"
#include "format/blocks.hpp"
#include "format/foreign.hpp"
#include "format/layout.hpp"
#include "keys/unlock.hpp"
#include "volume/archive_storage.hpp"
#include "volume/first_frame.hpp"
#include "volume/refusals.hpp"

namespace arc::detail {
namespace {

Trace trace_of(const FoundFrame& frame) {
  return {frame.id, "a frame", frame.at};
}

Trace trace_of(const FoundHeader& header) {
  return {legible_id(header.bytes), "a header", header.at};
}

HeaderCopy parse_found(const Volumes& volumes, const FoundHeader& found) {
  const std::string& name = volumes.parts()[found.at.part].name;
  if (const auto newer = recognise_foreign(found.bytes, name)) throw Error(*newer);
  try {
    return {parse_header(found.bytes), found.bytes, found.at == Location{} && !found.mended};
  } catch (const Error& error) {
    throw Error(error.code(), name + ": " + error.what(), error.hint());
  }
}

/// A write that was lost on a reused disk leaves the older header in front of the newer frames.
/// As many foreign frames as parity makes up for are only damage.
std::optional<Error> doubt_first_header(const Volumes& volumes, Bytes next_id,
                                        const Parameters& p) {
  if (next_id.empty() || same_bytes(next_id, p.id)) return std::nullopt;
  for (std::uint64_t frame = 1; frame <= p.group_parity; ++frame) {
    const ByteVector id =
        read_up_to(*volumes.open(0), p.header_size + frame * p.stride(), p.id.size());
    if (same_bytes(id, p.id)) return std::nullopt;
  }
  const auto frame = first_frame_in(volumes, 0, {p.header_size, p.stride() + max_header_size});
  if (!frame || frame->id == p.id) return std::nullopt;
  return conflict_between(volumes, {p.id, "a header", {}}, trace_of(*frame));
}

/// What is left of the first header may still name its archive. Decay changes a few digits at most.
std::optional<Error> doubt_remains(const Volumes& volumes, Bytes start, const FoundHeader& own,
                                   const ArchiveId& id) {
  const auto named = legible_id(start);
  const bool is_ours = named && std::inner_product(id.begin(), id.end(), named->begin(), 0,
                                                   std::plus(), std::equal_to()) >= 8;
  if (!is_ours && is_newer_format(start)) return why_no_header(volumes, start);
  if (is_ours || !named) return std::nullopt;
  return conflict_between(volumes, {named, "a damaged header", {}}, trace_of(own));
}

/// An archive that starts late enough may stand behind one of which nothing is left.
std::optional<Error> doubt_place(const Volumes& volumes, const FoundFrame& frame, Parameters p) {
  const auto prefix = parse_prefix(frame.prefix, p);
  if (!prefix) return std::nullopt;
  std::uint64_t start = frame.at.offset - std::min(frame.at.offset, stored_offset(*prefix, p));
  if (p.compressed()) p.chunk_size = max_body_size(p);
  const std::uint64_t largest_chunk = stored_chunk_size(last_of_full_chunk(p), p);
  if (start / largest_chunk < prefix->chunk) return std::nullopt;
  start -= prefix->chunk * largest_chunk;
  const std::size_t smallest =
      2 * std::min(p.header_size, Parameters{}.header_size) + frame_overhead;
  if (start < smallest) return std::nullopt;
  return starts_too_late(volumes, {p.id, "it starts", {frame.at.part, start}});
}

/// The first frame says whose the input is. With no frame at all, there is nothing to mistake.
Claim claim_without_first_header(const Volumes& volumes, bool search_everywhere) {
  const ByteVector start = read_up_to(*volumes.open(0), 0, max_header_size);
  // Damage can look like the short signature of another format, so the ends are searched anyway.
  const Reach reach =
      search_everywhere && !recognise_foreign(start, {}) ? Reach::everywhere : Reach::near_ends;
  auto frame = first_frame_within(volumes, near_distance);
  if (!frame) {
    if (!search_any_headers(volumes, reach, [](const FoundHeader&) { return true; })) {
      throw why_no_header(volumes, start);
    }
    if (volumes.seekable()) frame = first_frame_within(volumes, Range::to_end);
  }

  std::optional<FoundHeader> own;
  std::optional<Trace> rival;
  const auto take_own = [&](FoundHeader found) {
    if (!frame || names_archive(found.bytes, frame->id)) {
      own = std::move(found);
    } else if (!rival || found.at < rival->at) {
      rival = trace_of(found);
    }
    return own.has_value();
  };
  if (!search_any_headers(volumes, reach, take_own) && rival && reach != Reach::everywhere) {
    search_any_headers(volumes, Reach::everywhere, take_own);
  }
  if (!own && frame && rival && !is_newer_format(start))
    throw conflict_between(volumes, trace_of(*frame), *rival);
  if (!own) throw why_no_header(volumes, start);

  Claim claim{parse_found(volumes, *own), {}};
  const Parameters& p = claim.copy.header.parameters;
  claim.doubt = doubt_remains(volumes, start, *own, p.id);
  if (!claim.doubt && rival && rival->at < own->at) {
    claim.doubt = conflict_between(volumes, *rival, trace_of(*own));
  }
  if (!claim.doubt && frame) claim.doubt = doubt_place(volumes, *frame, p);
  // What would be a conflict once the first header is restored is one already.
  if (!claim.doubt) {
    claim.doubt =
        doubt_first_header(volumes, read_up_to(*volumes.open(0), p.header_size, p.id.size()), p);
  }
  return claim;
}

}  // namespace

void refuse_unknown_format(const Volumes& volumes) {
  if (const auto first = header_at_start(volumes)) parse_found(volumes, *first);
}

Claim claim_of(const Volumes& volumes, bool search_everywhere) {
  const auto first = header_at_start(volumes);
  if (!first) return claim_without_first_header(volumes, search_everywhere);
  Claim claim{parse_found(volumes, *first), {}};
  claim.doubt = doubt_first_header(volumes, first->next_id, claim.copy.header.parameters);
  return claim;
}

HeaderCopy find_header(const Volumes& volumes, bool search_everywhere) {
  Claim claim = claim_of(volumes, search_everywhere);
  if (claim.doubt) throw Error(*claim.doubt);
  return std::move(claim.copy);
}

SettledHeader settle_header(const ArchiveStorage& storage, const Keys* keys,
                            std::uint64_t kdf_budget) {
  SettledHeader settled{storage.copy(), {}, {}};
  if (keys == nullptr && storage.expected()) {
    throw Error(Code::usage, "a fingerprint can be checked only with a key",
                "give one, or leave out " + option::expect);
  }
  if (keys == nullptr) return settled;

  Unlocker unlocker(*keys, kdf_budget);
  settled.key = unlocker.unlock(settled.copy.header);
  const Volumes& source = storage.header_source() ? *storage.header_source() : storage.volumes();
  bool ends_as_another = false;
  // An unfinished rekey has put the new slots into the last copy first.
  if (!unlocker.opened_slot()) {
    search_headers(source, Reach::ends, [&](HeaderCopy other) {
      ends_as_another = other.header.parameters.id != storage.parameters().id;
      if (!ends_as_another) settled.key = unlocker.unlock(other.header);
      if (settled.key && other.header.same_archive(settled.copy.header))
        settled.copy = std::move(other);
      return settled.key.has_value();
    });
  }
  if (!settled.key) {
    const Error error = unlocker.failure(source.name());
    if (!ends_as_another) throw Error(error);
    throw Error(
        error.code(), error.what(),
        "it starts and ends as different archives; give the right header with " + option::header);
  }
  require_own_key(storage, *settled.key);
  settled.opened_slot = unlocker.opened_slot();
  return settled;
}

void require_own_key(const ArchiveStorage& storage, const FileKey& key) {
  const std::string& name = storage.volumes().name();
  if (!header_is_authentic(storage.copy().header, key)) {
    throw Error(Code::damaged, name + ": its first header copy has been tampered with",
                "give an intact header, saved or from another chunk, with " + option::header);
  }
  if (const auto& expected = storage.expected()) {
    require_fingerprint(fingerprint_of(key, storage.parameters()), *expected, name);
  }
}

}  // namespace arc::detail
