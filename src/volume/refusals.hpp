#pragma once

#include "arc/error.hpp"
#include "volume/header_search.hpp"

// What to say when it cannot be settled which archive an input is.
namespace arc::detail {

/// A sign of some archive.
struct Trace {
  std::optional<ArchiveId> id;
  std::string what;  ///< such as "a frame"
  Location at;
};

Error conflict_between(const Volumes& volumes, const Trace& first, const Trace& second);
Error starts_too_late(const Volumes& volumes, const Trace& start);
/// Says what the input is instead, going by its first bytes.
Error why_no_header(const Volumes& volumes, Bytes start);

}  // namespace arc::detail
