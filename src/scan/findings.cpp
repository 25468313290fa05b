#include "scan/findings.hpp"

#include "base/options.hpp"
#include "storage/storage.hpp"

namespace arc {

std::string_view name_of(Damage::Kind kind) {
  static constexpr std::array<std::string_view, 8> names = {
      "header", "data", "parity", "extra-bytes", "broken-link", "missing-chunk", "cut", "spare"};
  return names.at(static_cast<std::size_t>(kind));
}

namespace detail {
namespace {

std::string chunks_of(const Finding& finding) {
  const std::string first = std::to_string(finding.damage.chunk);
  if (finding.chunk_count == 1) return "chunk " + first;
  if (finding.chunk_count == Range::to_end) return "chunk " + first + " and any after it";
  return "chunks " + first + " to " +
         std::to_string(finding.damage.chunk + finding.chunk_count - 1);
}

std::string state_of(const Clues& clues) {
  if (clues.foreign) return "has been replaced by part of another archive";
  if (clues.forged) return "has been tampered with";
  return clues.unreadable ? "cannot be read (input/output error)" : "is damaged";
}

std::string next_step(const Finding& finding) {
  const Damage& damage = finding.damage;
  if (finding.clues.foreign) {
    return "replace or remove what belongs to the other archive; if the first chunk is the foreign "
           "one, give another to " +
           option::header;
  }
  if (finding.in_annex && !damage.repairable) {
    return "the annex holds only the index and the closing signature; in a set, " + option::resume +
           " writes it again";
  }
  if (damage.kind == Damage::Kind::missing_chunk) {
    return "a whole set is named without its number; for some chunks alone, use " +
           option::chunk_range + ", " + option::offset + " or " + option::salvage;
  }
  if (damage.kind == Damage::Kind::cut && damage.repairable) {
    return "none of this chunk's data is lost, and " + option::repair + " restores its end";
  }
  if (damage.kind == Damage::Kind::cut) {
    return "its writer or a copy did not finish; " + option::salvage + " recovers what is there";
  }
  if (damage.kind == Damage::Kind::broken_link) {
    return "use chunks from one run of the writer; " + option::resume + " writes the rest";
  }
  if (finding.trailing) return option::repair_output + " writes the archive without them";
  return "try " + option::repair + "; if that cannot mend it, " + option::salvage +
         " recovers the rest";
}

}  // namespace

std::string file_for_missing_chunk(const Volumes& volumes, std::size_t part, std::uint64_t chunk) {
  if (!volumes.is_chunk_set() || chunk >= max_chunk_files) return volumes.parts()[part].name;
  return chunk_file_name(volumes.name(), chunk);
}

std::string cause_of(const Finding& finding) {
  const std::string chunks = (finding.in_annex ? "annex " : "") + chunks_of(finding);
  switch (finding.damage.kind) {
    case Damage::Kind::header:
      return "a header copy of " + chunks + " " + state_of(finding.clues);
    case Damage::Kind::data:
      return (finding.compressed ? "some compressed data of " : "data of ") + chunks + " " +
             state_of(finding.clues);
    case Damage::Kind::parity:
      return "parity of " + chunks + " " + state_of(finding.clues);
    case Damage::Kind::broken_link:
      return chunks + " and its neighbour come from different attempts at writing the archive";
    case Damage::Kind::missing_chunk:
      return chunks + (finding.chunk_count == 1 ? " is missing" : " are missing");
    case Damage::Kind::cut:
      return "it is cut short in " + chunks;
    default:
      break;
  }
  const std::string size = readable_size(finding.damage.stored.length);
  if (finding.clues.foreign) return "it holds a foreign chunk, of another archive";
  if (finding.trailing) return "there is more after the archive's end (" + size + ")";
  return "there are extra bytes (" + size + ") at " + chunks;
}

std::string sentence_for(const Finding& finding) {
  const Damage& damage = finding.damage;
  std::string text = damage.file + ": " + damage.description;
  if (damage.kind == Damage::Kind::missing_chunk) return text;
  text += " (stored offset " + std::to_string(damage.stored.offset);
  if (damage.plaintext && !finding.compressed)
    text += ", plaintext offset " + std::to_string(damage.plaintext->offset);
  return text + ")";
}

Error error_for(const Finding& finding, std::optional<std::uint64_t> position) {
  return {finding.is_cut() ? Code::truncated : Code::damaged, sentence_for(finding),
          next_step(finding), position};
}

}  // namespace detail
}  // namespace arc
