#pragma once

#include <functional>

#include "arguments.hpp"
#include "json.hpp"
#include "paths.hpp"

// For commands that take several archives at once.
namespace arc::cli {

/// Each archive among `names`, by its files. With --header, all are files of one.
std::vector<Names> archives_named(const Arguments& arguments, const Names& names);

struct ArchiveOutcome {
  Json::Fields fields;  ///< printed with --json
  std::optional<Error> failure;
};

/// `name` is what to call the archive in a report. It is empty if there is no other.
using ArchiveWork = std::function<ArchiveOutcome(const Names& files, const std::string& name)>;

/// Goes on past archives that fail, and then throws the highest of their statuses. With only one
/// archive, its JSON and its error are the command's.
void for_each_archive(const Arguments& arguments, const std::vector<Names>& archives,
                      const ArchiveWork& work);

}  // namespace arc::cli
