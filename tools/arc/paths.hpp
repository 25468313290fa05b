#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What the names on a command line lead to. "-" is standard input or output, as its use implies.
namespace arc::cli {

using Names = std::vector<std::string>;

/// Throws if writing `output` would change one of `inputs`, by whatever name or link.
void refuse_output_over(const std::string& output, const Names& inputs);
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

/// The digits that end the name of a chunk file, such as "000012".
std::optional<std::string> chunk_suffix(const std::string& name);
std::string chunk_path(const std::string& archive, std::uint64_t chunk);
/// The local chunk files of this name that exist.
Names chunk_paths(const std::string& archive);

}  // namespace arc::cli
