#include <fstream>

#include "arc/rekey.hpp"
#include "arc/verify.hpp"
#include "base/memory_io.hpp"
#include "format/layout.hpp"
#include "media.hpp"
#include "shelf.hpp"

namespace arc::fuzz {
namespace {

Archive open_thoroughly(const std::string& name) {
  return Archive(name, {std::nullopt, true});
}

ByteVector stored_bytes_of(const std::string& name) {
  ByteVector bytes;
  for (const std::string& path : open_thoroughly(name).files()) {
    std::ifstream file(path, std::ios::binary);
    bytes.insert(bytes.end(), std::istreambuf_iterator<char>(file), {});
  }
  return bytes;
}

/// What a salvage writes, once it is checked. No plaintext byte is 0, so the zeros are the holes.
std::optional<ByteVector> checked_salvage(const Specimen& specimen, const std::string& name,
                                          Range range = {}) {
  ByteVector output;
  VectorSink sink(output);
  SalvageReport report;
  if (is_refused([&] {
        report =
            salvage(open_thoroughly(name), specimen.vault.keys, sink, range, single_threaded());
      })) {
    require(output.empty(), "a salvage that has begun goes on to the end");
    return std::nullopt;
  }
  require(report.bytes_written == output.size(), "salvage counts what it wrote");
  require(report.holes.empty() || report.failure.has_value(), "a hole is a failure");
  if (!report.failure) specimen.check_read(range, output, true);

  Bytes rest = output;
  std::uint64_t offset = range.offset;
  for (const Range hole : report.holes) {
    require(hole.offset >= offset && hole.offset - offset <= rest.size(), "holes are in order");
    const auto good = static_cast<std::size_t>(hole.offset - offset);
    specimen.check_bytes(offset, rest.first(good));
    rest = rest.subspan(good);
    const std::uint64_t written = hole.length == Range::to_end ? 0 : hole.length;
    require(written <= rest.size(), "holes lie within the output");
    require(length_before_nuls(rest.first(static_cast<std::size_t>(written))) == 0,
            "a hole is zeros");
    rest = rest.subspan(static_cast<std::size_t>(written));
    offset = end_of(hole);
  }
  specimen.check_bytes(offset, rest);
  return output;
}

void check_intact_frames_are_salvaged(const Specimen& specimen,
                                      const std::optional<ByteVector>& salvaged) {
  const Parameters& p = specimen.vault.parameters();
  for (std::size_t i = 0; i < specimen.units.size(); ++i) {
    const auto& [bytes, prefix, file] = specimen.original[i];
    if (bytes != specimen.units[i].bytes) continue;
    require(prefix || salvaged, "any one intact header opens the archive");
    if (!salvaged || !prefix || prefix->parity || prefix->length == 0 || p.compressed()) continue;
    const auto end = static_cast<std::size_t>(file * p.chunk_size + body_end(*prefix, p));
    require(end <= salvaged->size() && (*salvaged)[end - 1] != 0, "intact frames are salvaged");
  }
}

bool recovers_all_of(const std::optional<ByteVector>& after, const ByteVector& before) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != 0 && (!after || i >= after->size() || (*after)[i] == 0)) return false;
  }
  return true;
}

enum class Remedy { in_place, to_copy, merge, one_chunk, rekey };

/// Gives the name of the result.
std::string try_repair(Script& script, Specimen& specimen, const Shelf& shelf,
                       const std::string& name, Remedy remedy) {
  const bool is_one_bit = specimen.harm <= Harm::one_bit;
  RepairOptions options;
  if (remedy == Remedy::one_chunk) options.chunk = script.below(5);
  if (remedy == Remedy::to_copy || remedy == Remedy::merge) options.output = shelf.path("mended");
  Report report;
  const auto failure = failure_of([&] {
    if (remedy == Remedy::merge) {
      specimen.units = specimen.original;
      apply_edits(script, specimen);
      options.other_copy =
          open_thoroughly(shelf.put("twin", Medium(specimen.units, script.flag())));
    }
    report = repair(open_thoroughly(name), options, single_threaded());
  });
  const bool mended = !failure && !report.failure;
  std::string result = failure ? name : options.output.value_or(name);
  if (remedy == Remedy::one_chunk) return result;

  require(mended || !is_one_bit || remedy == Remedy::merge, "repair mends any one flipped bit");
  if (mended && specimen.harm <= Harm::rot) {
    require(stored_bytes_of(result) == joined(specimen.original), "repair restores the bytes");
  }
  if (mended && specimen.harm <= Harm::disorder) {
    require(checked_salvage(specimen, result) == plaintext_at(0, specimen.size),
            "all can be read after a repair that succeeded");
  }
  return result;
}

void try_rekey(Specimen& specimen, const std::string& name) {
  KeyChanges changes;
  changes.replacement = Key::generate_symmetric();
  Keys& keys = specimen.vault.keys;
  if (failure_of([&] { rekey(open_thoroughly(name), keys, changes, single_threaded()); })) {
    return require(specimen.harm != Harm::none, "an intact archive can be rekeyed");
  }
  require(specimen.harm > Harm::rot || !checked_salvage(specimen, name),
          "the old key opens nothing after a rekey");
  keys = {*changes.replacement};
}

}  // namespace

void fuzz_recovery(Script& script) {
  Specimen specimen(script);
  const bool split = script.flag();
  const auto remedy = static_cast<Remedy>(script.below(5));
  const Range range = range_near(script, specimen.size);
  apply_edits(script, specimen);
  for (const Key& key : specimen.later_keys) specimen.vault.keys.push_back(key);
  const Shelf shelf;
  std::string name = shelf.put("archive", Medium(specimen.units, split));

  if (range != Range{}) checked_salvage(specimen, name, range);
  const std::optional<ByteVector> before = checked_salvage(specimen, name);
  if (specimen.harm <= Harm::rot) check_intact_frames_are_salvaged(specimen, before);
  if (specimen.harm <= Harm::one_bit) {
    require(before == plaintext_at(0, specimen.size), "salvage gets past any one flipped bit");
  }
  if (!before) return;

  if (remedy == Remedy::rekey) {
    try_rekey(specimen, name);
  } else {
    name = try_repair(script, specimen, shelf, name, remedy);
  }
  const std::optional<ByteVector> after = checked_salvage(specimen, name);
  // Without a key a forged frame cannot be told from the true ones that contradict it. Moved frames
  // allow several orders, and a copy or a scan of one chunk may settle on another than salvage.
  const bool keeps_order = remedy == Remedy::in_place || remedy == Remedy::rekey;
  require(specimen.harm >= (keeps_order ? Harm::forgery : Harm::disorder) ||
              recovers_all_of(after, *before),
          "repair and rekey never lessen what salvage recovers");
}

}  // namespace arc::fuzz
