#pragma once

#include "os/file.hpp"

namespace arc::os {

/// Memory that is not from the heap, and so goes back to the system at once. It lies in huge pages
/// where it can. Throws `std::bad_alloc`.
std::shared_ptr<void> allocate_huge_pages(std::size_t size);

/// Keeps a file that has no name in being after it is closed, and counts against no limit on open
/// files. Null if it cannot.
std::shared_ptr<void> hold_file(const File& file);

}  // namespace arc::os
