#pragma once

#include "keys/fingerprint.hpp"
#include "volume/header_search.hpp"

// Which archive an input is. It is the one that starts at the input's start, and the first of its
// own header copies whose checksum holds gives its id and parameters, and commits it to one file
// key. No key has a say in which copy that is, so no two keys can find two archives in one input.
namespace arc::detail {

class ArchiveStorage;

/// What the stored bytes say of themselves.
struct Claim {
  HeaderCopy copy;             ///< the one that decides
  std::optional<Error> doubt;  ///< set if there are signs that the input began as another archive
};

/// Throws if the input starts with an intact header that this arc cannot read.
void refuse_unknown_format(const Volumes& volumes);
/// Throws if no copy is found. Only for a header that the user has chosen may doubt be passed over.
Claim claim_of(const Volumes& volumes, bool search_everywhere);
/// The copy that decides. Throws if there is doubt.
HeaderCopy find_header(const Volumes& volumes, bool search_everywhere);

struct SettledHeader {
  HeaderCopy copy;  ///< the one that decides, or one that differs only in having the key's slot
  std::optional<FileKey> key;
  std::optional<unsigned> opened_slot;
};

/// Comes before anything is read from an archive or added to it. `keys` may be null.
SettledHeader settle_header(const ArchiveStorage& storage, const Keys* keys,
                            std::uint64_t kdf_budget);
/// Its last step: throws unless this is the archive's one file key, and the archive is the
/// expected.
void require_own_key(const ArchiveStorage& storage, const FileKey& key);

}  // namespace arc::detail
