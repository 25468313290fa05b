#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace arc::cli {

/// Every command takes it, without listing it.
inline constexpr Option help_option{"--help", "-h", "", "show the command's help"};

/// `words` are those after the command's name. Operands go uncounted if --help is among them.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace arc::cli
