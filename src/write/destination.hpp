#pragma once

#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "storage/storage.hpp"

// What is checked of a destination before anything is written to it.
namespace arc::detail {

/// Throws if its fields contradict one another.
void require_coherent(const Destination& destination);
/// Throws if writing `name` would replace the file that `input` reads.
void refuse_to_replace_input(Source& input, const std::string& name);
/// For a failure to see what is stored: a remote that forbids it may be one that takes only
/// uploads.
Error with_write_only_hint(const Error& error, const std::string& name);
/// One file, which is the destination or a chunk of it.
std::unique_ptr<Upload> open_output(Source& input, const std::string& name,
                                    const Destination& destination);

}  // namespace arc::detail
