#pragma once

#include <string>
#include <string_view>

#include "arc/error.hpp"

// All that arc says. What goes to standard error is made harmless here, and is safe to say from
// any thread.
namespace arc::cli {

void say_error(const Error& error);
void say_warning(std::string_view message);
/// Dropped after `silence_notes()`.
void say_note(std::string_view message);
void silence_notes();
/// Draws a line on the terminal that the next status or message replaces. Empty text erases it.
void show_status(std::string_view text);

/// Writes a report to standard output as it is, so pass names through `harmless`. Throws if that
/// fails.
void print(std::string_view text);

}  // namespace arc::cli
