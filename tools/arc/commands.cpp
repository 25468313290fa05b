#include "command.hpp"

namespace arc::cli {

std::vector<Command> all_commands() {
  return {
      keygen_command(),
      fill_command(),
      raw_command(),
  };
}

}  // namespace arc::cli
