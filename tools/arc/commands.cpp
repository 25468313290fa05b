#include "command.hpp"

namespace arc::cli {

std::vector<Command> all_commands() {
  return {};
}

}  // namespace arc::cli
