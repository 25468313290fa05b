#pragma once

#include "format/annex.hpp"
#include "read/index_source.hpp"

// For a session with signers. All failures of the signature are `Code::damaged`.
namespace arc::detail {

/// Where the storage can seek: checks the closing signature before any data is read, and holds all
/// of the session's gates to it.
Signature hold_to_closing_signature(ReadSession& session, SeekIndex& seeks, SignedIndex& index);

/// Throws unless the signature in a whole annex holds for it, and for the tags with this digest.
Signature check_closing_signature(const ReadSession& session, const AnnexParser& annex,
                                  Bytes digest_of_tags);
Error lost_closing_signature(const ReadSession& session);

}  // namespace arc::detail
