#pragma once

#include <string_view>

#include "arc/error.hpp"
#include "command.hpp"

// Errors for mistyped words, with what was probably meant.
namespace arc::cli {

Error unknown_command(std::string_view word);
Error unknown_option(const Command& command, std::string_view word);

}  // namespace arc::cli
