#include "fill/filesystem.hpp"

#include "fill/device_facts.hpp"

namespace arc::detail {

bool same_filesystem(const os::File& first, const os::File& second) {
  return first.examine().id.device == second.examine().id.device;
}

bool visit_free_extents(const os::File& /*file*/, const ExtentVisitor& /*visit*/) {
  return false;
}

bool visit_file_extents(const os::File& /*file*/, const FileExtentVisitor& /*visit*/) {
  return false;
}

FilesystemFacts examine_filesystem(const os::File& file) {
  return {.device = device_directory(file.examine())};
}

}  // namespace arc::detail
