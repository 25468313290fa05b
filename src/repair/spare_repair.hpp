#pragma once

#include "repair/repair_scan.hpp"
#include "spare/spare_set.hpp"

namespace arc::detail {

/// Mends the stored files from the healed ones, and then the spares from the archive. The verdict
/// comes from reading the result.
Outcome repair_from_spares(ReadSession& stored, ReadSession& healed, const SpareSet& spares,
                           std::optional<std::uint64_t> chunk);

}  // namespace arc::detail
