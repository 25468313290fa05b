#pragma once

#include "arc/signature.hpp"
#include "io/program.hpp"
#include "sign/signer_list.hpp"
#include "sign/statements.hpp"

namespace arc::detail {

/// Exists only for an archive that a listed signer began.
class Authorship {
 public:
  /// Checks the opening signature, and throws `Code::damaged` if it is absent, wrong or somebody
  /// else's. `signers` is the text of the list, and `name` the archive's.
  Authorship(std::string_view signers, const Header& header, const FileKey& file_key,
             std::string name);

  const Signature& opening() const { return opening_; }
  /// Throws `Code::damaged` unless the same signer made this closing signature.
  Signature close(Bytes sshsig, const Statement& statement) const;
  /// What to say of anything that the closing signature does not cover.
  Error altered() const;

 private:
  bool try_signer(const ListedSigner& signer, Bytes sshsig, const Statement& statement);
  ProgramResult ask(const std::string& action, Bytes sshsig, const Statement* statement) const;

  std::string name_;
  ByteVector key_;
  std::string line_;  ///< of the list
  std::string principal_;
  Signature opening_;
  std::string refusal_;  ///< ssh-keygen's reason
};

}  // namespace arc::detail
