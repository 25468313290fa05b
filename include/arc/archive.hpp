#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arc/io.hpp"

namespace arc {
namespace detail {
class ArchiveStorage;
struct Access;
}  // namespace detail

/// A key slot as the header shows it.
struct SlotInfo {
  unsigned number = 0;  ///< stays the same while other slots come and go
  std::string kind;     ///< a KDF's name, "key-file", "x25519", "age", or one that is not known
  bool known = true;
  bool passphrase = false;
  std::string salt;  ///< in hex
  std::optional<std::uint64_t> iterations;
  std::optional<std::uint64_t> memory;
  bool public_key = false;    ///< a recipient locked it, and its identity opens it
  std::string age_type{};     ///< what age calls the key of an "age" slot, such as "ssh-ed25519"
  bool post_quantum = false;  ///< it is for a public key that is meant to resist quantum computers
};

struct OpenOptions {
  /// A saved header, or another chunk, to use in place of the archive's own header.
  std::optional<std::string> header;
  /// With no intact header near either end, search all of the archive before giving up.
  bool search_everywhere = false;
  /// A fingerprint, from `Receipt` or `Info`. Whatever reads the archive then needs a key, and
  /// refuses any other archive with `Code::damaged`, before its first byte.
  std::optional<std::string> expect = {};
  /// The text of an allowed_signers file, or SSH public keys. Every read then gives only what one
  /// of them signed, and needs a key. A stream has the proof at its end: what it gives counts only
  /// once the read has succeeded.
  std::optional<std::string> signers = {};
};

/// An archive's stored bytes, with one intact header found. It needs no key, and nothing in it has
/// been authenticated. Copies share the storage. One that cannot seek serves for one reading.
class ARC_API Archive {
 public:
  /// A file, "-" for standard input, the OUT of OUT.000000 and its fellows, or any of these after
  /// "rclone:REMOTE:". Several names are chunk files, in any order.
  explicit Archive(const std::vector<std::string>& names, const OpenOptions& options = {});
  explicit Archive(std::initializer_list<std::string> names, const OpenOptions& options = {});
  explicit Archive(const std::string& name, const OpenOptions& options = {});
  /// The source must outlive the archive and all that reads it.
  explicit Archive(Source& source, const OpenOptions& options = {});
  explicit Archive(const RandomSource& source, const OpenOptions& options = {});
  explicit Archive(const RandomSource&& source, const OpenOptions& options = {}) = delete;

  /// The names of the files that hold it, in order.
  std::vector<std::string> files() const;
  std::vector<SlotInfo> slots() const;
  std::uint64_t chunk_size() const;
  /// The plaintext that a full chunk of this number holds.
  Range chunk_range(std::uint64_t chunk) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::ArchiveStorage> storage_;
};

/// Sorts names into archives, in the order in which each first appears. Files that carry one
/// archive id, or are numbered under one name, are one archive. Pipes and devices are not read.
ARC_API std::vector<std::vector<std::string>> group_into_archives(
    const std::vector<std::string>& names);

}  // namespace arc
