#pragma once

#include "arc/writer.hpp"
#include "write/chunk_files.hpp"

namespace arc::detail {

/// Finishes the split archive whose chunks `existing` lists.
Receipt resume_archive(Source& input, const Destination& destination, const ChunkSet& existing,
                       const Keys& keys, const WriteOptions& wanted, const Context& context);

}  // namespace arc::detail
