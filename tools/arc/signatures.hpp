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
/// Says it as a note, unless it has just been said.
void say_signature(const Signature& signature);

}  // namespace arc::cli
