#pragma once

#include <string>

namespace arc {

/// What is known of who wrote an archive.
struct Signature {
  enum class State {
    unchecked,  ///< there is one, and no signers were given to check it against
    begun,      ///< from `info` alone: a listed signer began it, and the contents were not read
    whole,      ///< the closing signature holds, and all that is read is as that signer wrote it
  };

  State state = State::unchecked;
  // These are empty while it is unchecked.
  std::string signer;  ///< the principal in the list, or a plain key's comment
  std::string key;     ///< as in "ED25519 SHA256:..."
  std::string time;    ///< the signer's claim of when it began, as in "2026-12-31T23:59:59Z"
};

}  // namespace arc
