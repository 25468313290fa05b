#pragma once

// What only Linux offers for running other programs, on the terms of platform.hpp.
namespace arc::detail::platform {

/// A nameless file that is never on a disk, and that only its owner may open.
int open_memory_file();

}  // namespace arc::detail::platform
