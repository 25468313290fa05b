#pragma once

#include "shelf.hpp"

namespace arc::fuzz {

/// An archive that was written at some time.
struct Written {
  Parameters parameters;
  /// Of each attempt at it. That of the one that was finished comes last.
  std::vector<ByteVector> plaintexts;

  bool has_byte(std::uint64_t offset, std::uint8_t byte) const {
    return std::ranges::any_of(plaintexts, [&](const ByteVector& text) {
      return offset < text.size() && text[static_cast<std::size_t>(offset)] == byte;
    });
  }
};

/// All that was written under one name before anything went wrong: older archives, then the one
/// that is meant, perhaps resumed and rekeyed, and perhaps another behind it. One key opens them
/// all, so nothing but the reader's care keeps them apart.
class Past {
 public:
  /// If the one that is meant is signed, most of the others are too.
  Past(Script& script, const Shelf& shelf, bool is_signed = false);

  const Written& meant() const { return archives.front(); }
  /// Null if no such archive was written.
  const Written* find(const ArchiveId& id) const;
  /// Whether a reader may take `medium` for this archive: it is the one that is meant, or it shows
  /// before any intact header or data frame of that one.
  bool may_be_taken_for(const ArchiveId& id, const Medium& medium) const;

  bool split;
  Keys keys{Key::generate_symmetric()};
  std::vector<Written> archives;
  std::string fingerprint;
  std::optional<Vault> vault;   ///< with the header that it had before any rekey
  Units units;                  ///< of the archive that is meant
  Medium pristine{{}, split};   ///< that archive alone
  Medium stored{{}, split};     ///< with what the others left
  std::vector<Medium> earlier;  ///< other archives, attempts and generations, each by itself
  ByteVector follower;          ///< the archive that lies behind it, if any
  std::string diary;

 private:
  Medium write_other(Script& script, const Parameters& usual);
  void write_meant(Script& script, const Parameters& parameters, const Shelf& shelf);
  void resume(Script& script, const Shelf& shelf);
  void change_key(Script& script, const Shelf& shelf);
  void lay_over_stored(const Medium& newer, bool keeps_the_rest);
};

/// A medium, and what has gone wrong with it.
struct Decayed {
  Medium medium;
  std::size_t faults = 0;
  bool forged = false;     ///< some change has had its checksum made right
  bool resealed = false;   ///< and its tag too, by a holder of the key
  bool misplaced = false;  ///< sound bytes may lie where they do not belong
  std::string diary = {};
};

/// The past's stored bytes after a few faults of any kind.
Decayed decay(Script& script, const Past& past);

}  // namespace arc::fuzz
