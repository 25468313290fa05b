#pragma once

#include "keys/unlock.hpp"
#include "volume/archive_storage.hpp"

namespace arc::detail {

/// Every header copy of an archive, read afresh.
class CopyCensus {
 public:
  struct Copy {
    Location at;
    std::uint64_t crc = 0;               ///< of the bytes as they were read
    std::optional<std::size_t> version;  ///< unless it is damaged
  };

  explicit CopyCensus(const ArchiveStorage& storage);

  std::optional<FileKey> unlock(Unlocker& unlocker) const;
  /// Counts the copies that the key does not vouch for as damaged, and returns the other versions,
  /// newest first.
  std::vector<Header> authenticate(const FileKey& key);
  bool has_copy_of(const Header& header) const;
  bool has_intact_copy() const;
  /// The header of a rekey that was stopped inside its last write: all the intact copies are that
  /// one, and what is left of another still shows the slots before it.
  std::optional<Header> header_of_torn_rekey(const Volumes& volumes) const;
  /// The copies that are not `header`, in a safe order for writing it: first those that are damaged
  /// anyway, then from the last to the first. One end of the archive then always has an intact
  /// copy.
  std::vector<Copy> differing_from(const Header& header) const;

 private:
  std::optional<std::size_t> version_of(Bytes bytes, const Header& model);
  bool holds(const Copy& copy, const Header& header) const;

  std::vector<Copy> copies_;
  std::vector<Header> versions_;
};

}  // namespace arc::detail
