#pragma once

#include "arc/writer.hpp"
#include "keys/slots.hpp"

namespace arc::detail {

/// Checks the options, and draws the archive's id.
Parameters parameters_for(const WriteOptions& options);

/// A signed header with a slot for each key, large enough to leave room for more.
Header new_header(const Parameters& parameters, const FileKey& file_key, const Keys& keys,
                  const WriteOptions& options, const Context& context);

/// For a writer that goes on under an existing header. It throws if one of the keys could be
/// mistaken for having locked the archive. An identity is taken as meant only to open it.
void require_slots_for(const Keys& keys, const Header& header, const FileKey& file_key,
                       const Context& context);

}  // namespace arc::detail
