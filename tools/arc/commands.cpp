#include "command.hpp"

namespace arc::cli {

std::vector<Command> all_commands() {
  return {
      keygen_command(),
  };
}

}  // namespace arc::cli
