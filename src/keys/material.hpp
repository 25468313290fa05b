#pragma once

#include "arc/keys.hpp"
#include "crypto/guarded.hpp"

namespace arc::detail {

struct KeyMaterial {
  Key::Kind kind;
  /// A passphrase as NFC in UTF-8, or the 32 bytes of any other kind of key.
  GuardedBytes value;
};

}  // namespace arc::detail
