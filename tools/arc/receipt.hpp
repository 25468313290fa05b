#pragma once

#include <functional>

#include "arc/writer.hpp"
#include "arguments.hpp"

namespace arc::cli {

/// Runs `write` with a copy of `context` that hears the receipt, and says what the user needs of
/// it: the fingerprint of an archive that others may go on with, and the report of --json.
void with_receipt(const Arguments& arguments, Context context,
                  const std::function<void(const Context&)>& write);

}  // namespace arc::cli
