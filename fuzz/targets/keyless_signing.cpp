// Linked in place of src/sign/signing.cpp and authorship.cpp, into the programs of this folder and
// no others. They start ssh-keygen, which takes longer than a whole trial. Here a signature is a
// digest of the signer's name and the statement, and forgers keep to their own name.
#include "crypto/hmac.hpp"
#include "script.hpp"
#include "sign/authorship.hpp"
#include "sign/signing.hpp"

namespace arc::detail {

static ByteVector stand_in_signature(std::string_view signer, const Statement& statement) {
  const auto digest =
      sha256(bytes_of(std::string(signer) + "\n" + statement.purpose + "\n" + statement.text));
  return {digest.begin(), digest.end()};
}

OpeningSignature sign_opening(const std::string& ssh_key, const Header& header,
                              const FileKey& file_key) {
  const std::string time = "2026-12-31T23:59:59Z";
  return {time, stand_in_signature(ssh_key, opening_statement(header, file_key, time))};
}

void require_opening_key(const std::string& ssh_key, const Header& header,
                         const FileKey& file_key) {
  fuzz::require(header.signature == sign_opening(ssh_key, header, file_key),
                "a resume is given the key that began the archive");
}

ByteVector sign_closing(const std::string& ssh_key, const OpeningSignature& /*opening*/,
                        const Statement& statement) {
  return stand_in_signature(ssh_key, statement);
}

Authorship::Authorship(std::string_view signers, const Header& header, const FileKey& file_key,
                       std::string name)
    : name_(std::move(name)), opening_{Signature::State::begun, std::string(signers), {}, {}} {
  if (header.signature != sign_opening(opening_.signer, header, file_key)) throw altered();
}

Signature Authorship::close(Bytes sshsig, const Statement& statement) const {
  if (!same_bytes(sshsig, stand_in_signature(opening_.signer, statement))) throw altered();
  return {Signature::State::whole, opening_.signer, {}, {}};
}

Error Authorship::altered() const {
  return {Code::damaged, name_ + " is not as it was signed"};
}

}  // namespace arc::detail
