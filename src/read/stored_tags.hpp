#pragma once

#include "scan/read_session.hpp"

// The tags of an archive whose annex does not list them, from the first `chunks` chunks themselves.
// Nothing here is trusted: only a signature that holds for a list makes it count.
namespace arc::detail {

/// Reads 32 bytes of each frame, as they lie. False if the frames are not in their places.
bool glance_at_tags(ReadSession& session, std::uint64_t chunks, TagList& tags);
/// Reads all of each frame, and heals what it can. Returns the first loss, if there is any.
std::optional<Error> scan_for_tags(ReadSession& session, std::uint64_t chunks, TagList& tags);

}  // namespace arc::detail
