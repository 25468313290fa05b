#include "storage/local_output.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "storage/names.hpp"

namespace arc::detail {
namespace {

/// Where the links at the end of `path` lead, whether or not anything is there.
std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !names_inherited_output(path); ++links) {
    std::error_code failure;
    const std::string target = std::filesystem::read_symlink(path, failure).string();
    if (failure) break;
    // A link to a file called "-" does not lead to standard output.
    path = target.starts_with('/') ? target : split_path(path).folder + target;
    if (path == "-") path = "./-";
  }
  return path;
}

}  // namespace

std::unique_ptr<Upload> create_local_output(const std::string& name, const OutputOptions& options) {
  const std::string path = follow_links(name);
  if (names_inherited_output(path)) {
    return open_direct_output(name == "-" ? "standard output" : name, path, options);
  }
  // Asking by `name` leaves it to the system to refuse links that it does not trust.
  using enum std::filesystem::file_type;
  std::error_code failure;
  const std::filesystem::file_type type = std::filesystem::status(name, failure).type();
  if (failure && failure.value() != ENOENT) throw system_failure("create " + name, failure.value());
  if (type == directory) throw system_failure("write " + name, EISDIR, "name a file inside it");
  if ((type == regular || type == block) && !options.overwrite) throw already_exists(name);
  if (type != regular && type != not_found) return open_direct_output(name, name, options);
  const PathParts parts = split_path(path);
  return create_atomic_output(name, {parts.folder, parts.leaf, temporary_leaf(parts.leaf)},
                              options);
}

}  // namespace arc::detail
