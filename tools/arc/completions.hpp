#pragma once

#include <string>

namespace arc::cli {

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace arc::cli
