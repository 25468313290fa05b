#pragma once

#include <optional>
#include <string>

#include "arc/error.hpp"
#include "arc/io.hpp"

namespace arc::detail {

/// Recognises, from its start, a file of another tool, of a newer format, or mangled as text.
std::optional<Error> recognise_foreign(Bytes start, const std::string& name);

/// Whether this start is that of an arc archive, however damaged.
bool resembles_archive(Bytes start);

}  // namespace arc::detail
