#pragma once

#include "arc/writer.hpp"
#include "io/storage.hpp"

namespace arc::detail {

/// Finishes the split archive whose chunks `existing` lists.
void resume_archive(Source& input, const Destination& destination, const Listing& existing,
                    const Keys& keys, const Context& context);

}  // namespace arc::detail
