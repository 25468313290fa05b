#pragma once

#include <memory>

#include "arc/writer.hpp"
#include "command.hpp"

// The work is done in members/. In a build without libarchive or libfuse, it is refused.
namespace arc::cli {

Command list_command();
Command extract_command();
Command mount_command();

void run_list(const Arguments& arguments);
void run_extract(const Arguments& arguments);
void run_mount(const Arguments& arguments);

/// Sets `options.index`, and gives what to encrypt in place of `input`: the same bytes, watched.
std::unique_ptr<Source> with_index(std::unique_ptr<Source> input, WriteOptions& options);

}  // namespace arc::cli
