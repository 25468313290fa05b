#pragma once

#include "arc/verify.hpp"
#include "scan/record.hpp"

namespace arc::detail {

/// Damage as reading meets it. Here `damage.repairable` means that its right bytes are known.
struct Finding {
  Damage damage;
  Clues clues;
  /// The right bytes can be written over the wrong ones: nothing has shifted.
  bool in_place = false;
  /// It lies after the archive's end.
  bool trailing = false;
  /// It is a file that is cut, and the archive goes on in the next.
  bool inner_cut = false;
  /// It is a file of a set that starts as another archive.
  bool foreign_file = false;
  std::uint64_t chunk_count = 1;
  /// Then `damage.plaintext` is the whole chunk, of which only some blocks are at stake.
  bool compressed = false;
  bool in_annex = false;

  bool is_cut() const {
    return damage.kind == Damage::Kind::cut || damage.kind == Damage::Kind::missing_chunk;
  }
};

/// Names the first missing file where the archive is a set of them, and otherwise `part`.
std::string file_for_missing_chunk(const Volumes& volumes, std::size_t part, std::uint64_t chunk);
/// What is wrong, in a few words: "frames of chunk 3 are damaged".
std::string cause_of(const Finding& finding);
/// The cause, with the file and both offsets.
std::string sentence_for(const Finding& finding);
/// What to throw when this finding stops a reader.
Error error_for(const Finding& finding, std::optional<std::uint64_t> position);

}  // namespace arc::detail
