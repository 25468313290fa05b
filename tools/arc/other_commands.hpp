#pragma once

#include "arc/files.hpp"
#include "arguments.hpp"

// The user's own commands: the producer of --from-command, and the consumer of --to-command.
namespace arc::cli {

/// From --accept-status.
CommandOptions command_options_from(const Arguments& arguments);

/// Takes the command after "--" out of the operands, if --to-command is given.
std::vector<std::string> take_consumer(Arguments& arguments);

}  // namespace arc::cli
