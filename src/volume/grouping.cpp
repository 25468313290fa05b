#include <filesystem>
#include <map>

#include "arc/archive.hpp"
#include "arc/error.hpp"
#include "format/foreign.hpp"
#include "storage/names.hpp"
#include "volume/first_frame.hpp"
#include "volume/header_search.hpp"
#include "volume/spare_names.hpp"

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

using NamedFiles = std::vector<std::vector<std::string>>;

/// The archive that it lies beside, or else the one that it names, or else one of its name.
std::size_t archive_for_spare(const std::string& spare, const NamedFiles& archives,
                              const std::map<ArchiveId, std::size_t>& archive_of_id) {
  const std::string stem = archive_of_spare(spare).value_or(spare);
  const auto find_by = [&](auto part_of_name) -> std::size_t {
    const auto has_stem = [&](const std::string& name) {
      return part_of_name(name) == part_of_name(stem) ||
             part_of_name(std::string(without_chunk_number(name))) == part_of_name(stem);
    };
    const auto holds_stem = [&](const auto& files) { return std::ranges::any_of(files, has_stem); };
    return std::ranges::find_if(archives, holds_stem) - archives.begin();
  };
  if (archives.size() == 1) return 0;
  if (const std::size_t beside = find_by(std::identity()); beside != archives.size()) return beside;
  const auto id = id_in_spare(spare);
  if (id && archive_of_id.contains(*id)) return archive_of_id.at(*id);
  return find_by([](const std::string& name) { return split_path(name).leaf; });
}

}  // namespace
}  // namespace detail

std::vector<std::vector<std::string>> group_into_archives(const std::vector<std::string>& names) {
  std::vector<std::string> own;
  std::vector<std::string> spares;
  for (const std::string& name : names) {
    (names.size() > 1 && detail::is_spare(name) ? spares : own).push_back(name);
  }
  const auto by_name = detail::group_by_name(own);
  if (by_name.size() <= 1) return names.empty() ? by_name : detail::NamedFiles{names};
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
  for (const std::string& spare : spares) {
    const std::size_t archive = detail::archive_for_spare(spare, archives, archive_of_id);
    if (archive == archives.size()) archives.emplace_back();
    archives[archive].push_back(spare);
  }
  return archives;
}

}  // namespace arc
