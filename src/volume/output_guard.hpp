#pragma once

#include <string>

#include "volume/volumes.hpp"

namespace arc::detail {

/// Throws if writing `output` would replace or change one of these files, by whatever name or link.
void refuse_output_over(const Volumes& input, const std::string& output);
/// The same, if `output` is an `OutputFile`. Where other sinks lead cannot be known.
void refuse_output_over(const Volumes& input, const Sink& output);

}  // namespace arc::detail
