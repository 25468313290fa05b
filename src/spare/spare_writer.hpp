#pragma once

#include <functional>
#include <map>

#include "arc/context.hpp"
#include "spare/plan.hpp"
#include "volume/volumes.hpp"

namespace arc::detail {

/// Writes the spares with these numbers under these names, each whole or not at all. `chunks` are
/// all that the archive has. Progress is in the archive's bytes, as often as they must be read.
void write_spares(const Volumes& volumes, const Parameters& parameters,
                  const std::vector<CoveredChunk>& chunks, const SpareOrder& order,
                  const std::map<std::uint32_t, std::string>& names, const Context& context);

}  // namespace arc::detail
