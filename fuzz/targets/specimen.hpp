#pragma once

#include <set>

#include "arc/writer.hpp"
#include "format/prefix.hpp"
#include "keys/slots.hpp"
#include "script.hpp"

namespace arc::fuzz {

/// Frames, blocks and chunks so small that a few KiB of plaintext cross every kind of boundary.
Parameters tiny_parameters(Script& script);
std::size_t tiny_plaintext_size(Script& script, const Parameters& parameters);
/// Mostly a range within `size` or just past it, and sometimes one that is empty or far away.
Range range_near(Script& script, std::uint64_t size);

/// Part of one endless text, in which every byte depends on its offset and none is 0. Some of it
/// compresses. The top bit tells a second attempt at an archive from the first.
ByteVector plaintext_at(std::uint64_t offset, std::size_t size, bool second_attempt = false);

/// Who signs, and is the whole list of signers.
inline constexpr const char* signer = "the signer";

/// A fresh key, and a short header that it opens.
struct Vault {
  explicit Vault(const Parameters& parameters) : Vault(parameters, {Key::generate_symmetric()}) {}
  Vault(const Parameters& parameters, Keys owners);
  const Parameters& parameters() const { return header.parameters; }
  /// Gives a data frame as it is stored.
  ByteVector seal(const Prefix& prefix, Bytes text) const;

  Keys keys;
  FileKey file_key = new_file_key();
  Header header;
};

/// A header copy or a frame, and what edits have made of it.
struct Unit {
  ByteVector bytes;
  std::optional<Prefix> prefix;  ///< as it was written; none for a header
  std::size_t file = 0;          ///< where it lies if the archive is split
};
using Units = std::vector<Unit>;

/// What the annex holds, if there is one.
ByteVector index_for(std::size_t plaintext_size);
WriteOptions options_for(const Parameters& parameters, std::size_t plaintext_size);

Units write_units(const Vault& vault, Bytes plaintext);
/// Takes an intact archive apart.
Units units_of(Bytes stored, const Parameters& p);
ByteVector joined(const Units& units);

/// The worst that edits have done. The less it is, the more a reader owes.
enum class Harm {
  none,
  one_bit,
  rot,        ///< bytes changed where they lie
  shift,      ///< bytes lost or added
  disorder,   ///< frames and headers moved or repeated
  intrusion,  ///< parts of another attempt, archive or generation
  forgery,    ///< changes with the checksum made right
  resealing,  ///< changes by a holder of the key
};

/// A small archive, and its true contents.
struct Specimen {
  explicit Specimen(Script& script);

  /// Requires that these are the plaintext's bytes at `offset`, from either attempt.
  void check_bytes(std::uint64_t offset, Bytes released) const;
  /// Requires also that attempts are not spliced, and that a read that succeeded is complete.
  void check_read(Range range, Bytes released, bool succeeded) const;

  Vault vault;
  std::size_t size;
  Units original;
  Units units;
  Harm harm = Harm::none;
  Keys later_keys;  ///< of rekeys that did not finish
  /// The sizes that an authentic last frame vouches for.
  std::set<std::uint64_t> ends;
};

/// Applies up to eight edits to `specimen.units`.
void apply_edits(Script& script, Specimen& specimen);

}  // namespace arc::fuzz
