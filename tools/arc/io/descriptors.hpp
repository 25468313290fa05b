#pragma once

#include <cstddef>
#include <string_view>

#include "arc/error.hpp"

// The descriptors that the command inherits.
namespace arc::cli {

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

bool is_terminal(int descriptor);
std::size_t terminal_columns(int descriptor);
/// Whether the descriptor is a terminal that belongs to another job now.
bool in_background(int descriptor);

/// False, with `errno` set, if not all of `text` was written.
bool write_text(int descriptor, std::string_view text);
/// Throws if standard output is storage, and that reports a failed write.
void sync_standard_output();
/// Closes an empty file to other users. False if they can still read what is written to it.
bool make_private(int descriptor);
/// Keeps a descriptor other than the standard ones from the commands that arc starts.
void hide_from_children(int descriptor);

/// "cannot ACTION: " and the cause that `errno` holds.
Error failed_call(std::string_view action);

}  // namespace arc::cli
