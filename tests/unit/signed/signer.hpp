#pragma once

#include "scratch_archive.hpp"

namespace arc::test {

/// A new SSH key.
class Signer {
 public:
  Signer() { CommandInput({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key()}).commit(); }

  std::string key() const { return folder_.path(); }
  std::string list() const { return std::string(detail::text_of(folder_.contents(".pub"))); }

 private:
  ScratchArchive folder_;
};

}  // namespace arc::test
