#include "other_commands.hpp"

#include <algorithm>

#include "messages.hpp"

namespace arc::cli {

CommandOptions command_options_from(const Arguments& arguments) {
  CommandOptions options{.on_warning = say_warning};
  for (const std::string& list : arguments.all("--accept-status")) {
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = std::min(list.find(',', start), list.size());
      options.accepted_statuses.push_back(static_cast<int>(
          parse_number("--accept-status", list.substr(start, end - start), 0, 255)));
      start = end + 1;
    }
  }
  return options;
}

std::vector<std::string> take_consumer(Arguments& arguments) {
  if (!arguments.has("--to-command")) return {};
  // A consumer could not tell a hole from zeros.
  arguments.exclude("--to-command", {"--output", "--salvage"});
  if (arguments.after_dashes == 0) {
    throw Error(Code::usage, "--to-command takes a command after --",
                "end the line with: --to-command -- COMMAND ARG...");
  }
  auto& operands = arguments.operands;
  const auto start = operands.end() - static_cast<std::ptrdiff_t>(arguments.after_dashes);
  std::vector<std::string> command(start, operands.end());
  operands.erase(start, operands.end());
  arguments.after_dashes = 0;
  return command;
}

}  // namespace arc::cli
