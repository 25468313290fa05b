#pragma once

#include "arc/writer.hpp"
#include "arguments.hpp"

// What the flags say about the archive that is to be made.
namespace arc::cli {

WriteOptions write_options_from(const Arguments& arguments);
/// The keys that were given, or else a passphrase from the prompt.
Keys keys_to_lock_with(const Arguments& arguments, Keys keys, const WriteOptions& options);

}  // namespace arc::cli
