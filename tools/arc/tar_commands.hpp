#pragma once

#include "command.hpp"

namespace arc::cli {

Command list_command();
Command extract_command();
Command mount_command();

void run_list(const Arguments& arguments);
void run_extract(const Arguments& arguments);
void run_mount(const Arguments& arguments);

}  // namespace arc::cli
