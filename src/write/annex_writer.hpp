#pragma once

#include "arc/writer.hpp"
#include "write/encoder.hpp"

namespace arc::detail {

/// Writes the annex that the header announces, after `plaintext_size` bytes of data that end at
/// `origin`. If the closing signature cannot be made it ends the annex without, and returns why.
std::optional<Error> write_annex(const Header& header, const FileKey& key, Origin origin,
                                 std::uint64_t plaintext_size, ChunkSink& sink,
                                 const WriteOptions& options, const Context& context);

}  // namespace arc::detail
