#pragma once

#include <optional>
#include <string>

#include "arc/error.hpp"
#include "format/parameters.hpp"

namespace arc::detail {

/// Recognises, from its start, a file of another tool, of a newer format, or mangled as text.
std::optional<Error> recognise_foreign(Bytes start, const std::string& name);

/// Whether its first line names an arc format that this arc does not read.
bool is_newer_format(Bytes start);
/// The id in the start of a header, whatever state the rest is in.
std::optional<ArchiveId> legible_id(Bytes start);

/// Whether this start is that of an arc archive, however damaged.
bool resembles_archive(Bytes start);

}  // namespace arc::detail
