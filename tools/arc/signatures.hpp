#pragma once

#include "arc/signature.hpp"
#include "command.hpp"
#include "text.hpp"

// --signers, and what the command says of a signature.
namespace arc::cli {

inline constexpr Option signers_option{"--signers", "", "FILE",
                                       "read only what one of these SSH keys has signed"};

/// The file's text. It is read once, as it may be a pipe.
std::optional<std::string> signers_from(const Arguments& arguments);

/// "signed by NAME (KEY) at TIME", or what is known short of that.
std::string signature_text(const Signature& signature);
/// For `Context::on_signature`. A signer is named only by `say_verdict`, once all has gone well.
void hear_signature(const Signature& signature);
void say_verdict();

}  // namespace arc::cli
