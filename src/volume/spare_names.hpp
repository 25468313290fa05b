#pragma once

#include "format/parameters.hpp"
#include "storage/storage.hpp"
#include "volume/volumes.hpp"

// Where an archive's spare files are. What is in them is for src/spare to say.
namespace arc::detail {

/// How a spare of any format starts.
inline constexpr std::string_view spare_marker = "arc spare file, format ";

/// NAME for NAME-arc-spare.000012, and nothing for any other name.
std::optional<std::string> archive_of_spare(std::string_view name);
/// The name of an archive's spares, without their numbers. No `NAME.*` matches them.
std::string spare_stem(const std::string& archive);
/// Whether a file that was named is a spare: by its name, or if it is local by its first line.
bool is_spare(const std::string& name);
/// The archive that a local spare names at its start.
std::optional<ArchiveId> id_in_spare(const std::string& name);

/// Those of this name, by number. It lists the folder.
std::map<std::uint32_t, Object> list_spares(const std::string& archive);
/// Those that were named with the archive, and those beside it. None is opened.
std::vector<Object> spare_files_of(const Volumes& volumes);
/// For whoever writes chunks under this name.
void remove_spares(const std::string& archive, std::uint32_t first = 0);

}  // namespace arc::detail
