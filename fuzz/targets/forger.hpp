#pragma once

#include "past.hpp"

namespace arc::fuzz {

/// A signed archive as arc 1.1 wrote it, with no list of tags.
Units write_without_tags(const Vault& vault, Bytes plaintext);

/// The past's stored bytes, once a holder of the file key has changed some or all of the signed
/// archive. All tags and checksums are right.
Decayed reseal(Script& script, const Past& past);

}  // namespace arc::fuzz
