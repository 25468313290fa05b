#pragma once

#include "arc/writer.hpp"
#include "keys/slots.hpp"

namespace arc::detail {

/// Checks the options, and draws the archive's id.
Parameters parameters_for(const WriteOptions& options);

/// A signed header with a slot for each key, large enough to leave room for more.
Header new_header(const Parameters& parameters, const FileKey& file_key, const Keys& keys,
                  const WriteOptions& options, const Context& context);

}  // namespace arc::detail
