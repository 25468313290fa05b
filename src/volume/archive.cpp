#include "arc/archive.hpp"

#include "format/slot_info.hpp"
#include "volume/archive_storage.hpp"

namespace arc {

using detail::ArchiveStorage;
using detail::Volumes;

Archive::Archive(const std::vector<std::string>& names, const OpenOptions& options)
    : storage_(std::make_shared<ArchiveStorage>(std::make_unique<Volumes>(names), options)) {}

Archive::Archive(std::initializer_list<std::string> names, const OpenOptions& options)
    : Archive(std::vector(names), options) {}

Archive::Archive(const std::string& name, const OpenOptions& options)
    : Archive(std::vector{name}, options) {}

Archive::Archive(Source& source, const OpenOptions& options)
    : storage_(std::make_shared<ArchiveStorage>(std::make_unique<Volumes>(source), options)) {}

Archive::Archive(const RandomSource& source, const OpenOptions& options)
    : storage_(std::make_shared<ArchiveStorage>(std::make_unique<Volumes>(source), options)) {}

std::vector<std::string> Archive::files() const {
  std::vector<std::string> names;
  for (const detail::Part& part : storage_->volumes().parts()) names.push_back(part.name);
  return names;
}

std::vector<SlotInfo> Archive::slots() const {
  return detail::slot_info(storage_->copy().header);
}

std::uint64_t Archive::chunk_size() const {
  return storage_->parameters().chunk_size;
}

Range Archive::chunk_range(std::uint64_t chunk) const {
  // Any number past the last that the format allows lies past the end too.
  const std::uint64_t past_all = std::uint64_t{storage_->parameters().max_chunk()} + 1;
  return {std::min(chunk, past_all) * chunk_size(), chunk_size()};
}

}  // namespace arc
