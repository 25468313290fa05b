#pragma once

#include <optional>

#include "arc/files.hpp"
#include "arc/reader.hpp"
#include "arguments.hpp"

// The user's own commands: the producer of --from-command, and the consumer of --to-command.
namespace arc::cli {

/// From --accept-status.
CommandOptions command_options_from(const Arguments& arguments);

/// Takes the command after "--" out of the operands, if --to-command is given.
std::vector<std::string> take_consumer(Arguments& arguments);

/// Gives the command all that `reader` has, and only then the end of its input. Returns how much.
/// If the command stops reading and succeeds, the rest is read and counted only with `read_all`.
std::optional<std::uint64_t> feed_consumer(Reader& reader, const std::vector<std::string>& command,
                                           bool read_all);

}  // namespace arc::cli
