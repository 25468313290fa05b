#pragma once

namespace arc::detail {

/// The processors that this process may keep busy, by its affinity and its CPU quota. At least 1.
unsigned usable_processors();

}  // namespace arc::detail
