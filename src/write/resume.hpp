#pragma once

#include "arc/writer.hpp"
#include "write/chunk_files.hpp"

namespace arc::detail {

/// Finishes the split archive whose chunks `files` knows of.
Receipt resume_archive(Source& input, const Destination& destination, ChunkFiles& files,
                       const Keys& keys, const WriteOptions& wanted, const Context& context);

}  // namespace arc::detail
