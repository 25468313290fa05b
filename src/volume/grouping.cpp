#include <filesystem>
#include <map>

#include "arc/archive.hpp"
#include "arc/error.hpp"
#include "format/foreign.hpp"
#include "volume/first_frame.hpp"
#include "volume/header_search.hpp"

namespace arc {
namespace detail {
namespace {

/// Nothing for the name of a set, a device or a pipe, or a file that cannot be read.
std::optional<ArchiveId> id_carried_by(const std::string& name) {
  try {
    std::error_code ignored;
    if (name == "-" || std::filesystem::is_other(name, ignored)) return std::nullopt;
    const Volumes file({name});
    if (file.is_chunk_set()) return std::nullopt;
    if (const auto header = header_at_start(file)) return legible_id(header->bytes);
    if (const auto frame = first_frame_within(file, near_distance)) return frame->id;
  } catch (const Error&) {
    return std::nullopt;  // Whoever opens it will hear why.
  }
  return std::nullopt;
}

std::vector<std::vector<std::string>> group_by_name(const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> groups;
  std::map<std::string, std::size_t> group_of_stem;
  for (const std::string& name : names) {
    std::size_t group = groups.size();
    if (chunk_number_in_name(name)) {
      group = group_of_stem.try_emplace(name.substr(0, name.rfind('.')), group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(name);
  }
  return groups;
}

}  // namespace
}  // namespace detail

std::vector<std::vector<std::string>> group_into_archives(const std::vector<std::string>& names) {
  auto by_name = detail::group_by_name(names);
  if (by_name.size() == 1) return by_name;
  std::vector<std::vector<std::string>> archives;
  std::map<detail::ArchiveId, std::size_t> archive_of_id;
  for (const std::vector<std::string>& files : by_name) {
    std::optional<detail::ArchiveId> id;
    for (auto file = files.begin(); !id && file != files.end(); ++file)
      id = detail::id_carried_by(*file);
    std::size_t archive = archives.size();
    if (id) archive = archive_of_id.try_emplace(*id, archive).first->second;
    if (archive == archives.size()) archives.emplace_back();
    archives[archive].insert(archives[archive].end(), files.begin(), files.end());
  }
  return archives;
}

}  // namespace arc
