#pragma once

#include <string>

#include "command.hpp"

namespace arc::cli {

std::string general_help();
std::string command_help(const Command& command);
/// arc(1), in roff.
std::string man_page();

}  // namespace arc::cli
