#include "signatures.hpp"

#include "arc/files.hpp"
#include "messages.hpp"

namespace arc::cli {
namespace {

std::string read_signers(const std::string& name) try {
  if (name == "-") throw Error(Code::usage, "--signers needs a file", "try --signers <(COMMAND)");
  // One byte past the library's limit, so that it is the library that refuses.
  std::string text(65537, '\0');
  InputFile file(name);
  std::size_t size = 0;
  for (std::size_t count = 1; count != 0 && size < text.size(); size += count) {
    count = file.read({reinterpret_cast<std::uint8_t*>(&text[size]), text.size() - size});
  }
  text.resize(size);
  return text;
} catch (const Error& error) {
  if (error.code() != Code::io) throw;
  throw Error(Code::usage, concat("--signers: ", error.what()),
              "check that it is there, and that this user may read it");
}

std::optional<Signature>& pending_verdict() {
  static std::optional<Signature> signature;
  return signature;
}

}  // namespace

std::optional<std::string> signers_from(const Arguments& arguments) {
  const auto name = arguments.text("--signers");
  if (!name) return std::nullopt;
  static const std::string text = read_signers(*name);
  return text;
}

std::string signature_text(const Signature& signature) {
  if (signature.state == Signature::State::unchecked) {
    return "a signature is present, and was not checked; --signers FILE checks it";
  }
  const std::string who = concat(signature.signer, " (", signature.key, ") at ", signature.time);
  if (signature.state == Signature::State::whole) return "signed by " + who;
  return "begun by " + who + "; the contents are not checked against the signature";
}

void hear_signature(const Signature& signature) {
  if (signature.state == Signature::State::unchecked) return say_note(signature_text(signature));
  pending_verdict() = signature;
}

void say_verdict() {
  if (const auto& signature = pending_verdict()) say_note(signature_text(*signature));
}

}  // namespace arc::cli
