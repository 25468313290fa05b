#pragma once

#include "tar/selection.hpp"

namespace arc::tar {

/// Which members are extracted, and to which paths.
struct Choice {
  explicit Choice(const ExtractOptions& options)
      : selection(options.patterns),
        exclusion(options.exclude),
        parts_to_strip(options.strip_components) {}

  Selection selection;
  Exclusion exclusion;
  std::uint64_t parts_to_strip;

  bool is_everything() const {
    return selection.is_everything() && exclusion.is_empty() && parts_to_strip == 0;
  }
  /// Whatever the patterns say.
  std::optional<std::string> path_for(std::string_view name) const {
    return stripped_path_of(name, parts_to_strip);
  }
  bool covers(std::string_view name) const {
    const std::string path = path_of(name);
    return selection.covers(path) && !exclusion.covers(path);
  }
};

}  // namespace arc::tar
