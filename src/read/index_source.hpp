#pragma once

#include "read/seek_index.hpp"

namespace arc::detail {

/// The index in the archive's annex, found from the end alone, so that the data may lie in cold
/// storage. Null if the header announces none. The session and `seeks` must outlive it.
std::unique_ptr<Source> open_index(ReadSession& session, SeekIndex& seeks);

}  // namespace arc::detail
