#pragma once

#include <string_view>

#include "os/file.hpp"

// Standard input, output and error, by their numbers.
namespace arc::os {

bool is_terminal(int number);
std::size_t terminal_columns(int number);
/// Whether it is a terminal that belongs to another job now.
bool in_background(int number);

/// Writes all of `text`, and leaves signals to the process.
std::error_code write_text(int number, std::string_view text);
/// Throws if standard output is storage, and that reports a failed write.
void sync_standard_output();
/// Closes an empty file to other users. False if they can still read what is written to it.
bool make_private(int number);

}  // namespace arc::os
