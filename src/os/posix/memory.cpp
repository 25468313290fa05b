#include "os/memory.hpp"

#include <sys/mman.h>

#include <new>

#include "os/posix/calls.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {

static std::shared_ptr<void> map_pages(std::size_t size, int protection, int flags,
                                       int descriptor) {
  void* const start = ::mmap(nullptr, size, protection, MAP_PRIVATE | flags, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [size](void* pages) { ::munmap(pages, size); }};
}

std::shared_ptr<void> allocate_huge_pages(std::size_t size) {
  std::shared_ptr<void> pages = map_pages(size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1);
  if (!pages) throw std::bad_alloc();
  prefer_huge_pages(pages.get(), size);
  return pages;
}

std::shared_ptr<void> hold_file(const File& file) {
  return map_pages(1, PROT_NONE, 0, number_of(file));
}

}  // namespace arc::os
