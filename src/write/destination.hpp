#pragma once

#include "arc/writer.hpp"
#include "storage/storage.hpp"

// What is checked of a destination before anything is written to it.
namespace arc::detail {

/// Throws if its fields contradict one another.
void require_coherent(const Destination& destination);
/// Throws if writing `name` would replace the file that `input` reads.
void refuse_to_replace_input(const Source& input, const std::string& name);
/// One file, which is the destination or a chunk of it.
std::unique_ptr<Upload> open_output(const Source& input, const std::string& name,
                                    const Destination& destination);

}  // namespace arc::detail
