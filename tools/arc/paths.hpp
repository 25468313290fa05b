#pragma once

#include <string>
#include <vector>

#include "base/archive_names.hpp"
#include "storage/same_file.hpp"

// What the names on a command line lead to. "-" is standard input or output, as its use implies.
namespace arc::cli {

using Names = std::vector<std::string>;
using detail::chunk_number_in_name;
using detail::is_remote;
using detail::refuse_output_over;
using detail::with_chunk_number;
using detail::without_chunk_number;

/// Throws if `output` is a terminal, which has no use for ciphertext.
void refuse_terminal(const std::string& output);
/// Throws what creating `output` would throw, where that can be learnt without a trace.
void try_output(const std::string& output, bool overwrite);

bool is_standard_input(const std::string& input);
bool is_standard_output(const std::string& output);
/// Whether it is a pipe or the like, which may make a reader wait for any length of time.
bool is_stream(const std::string& input);
/// "/dev/fd/N", which the functions above understand on any system.
std::string descriptor_path(int descriptor);

/// The local chunk files of this name that exist.
Names chunk_paths(const std::string& archive);

}  // namespace arc::cli
