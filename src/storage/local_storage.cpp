#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/errors.hpp"
#include "io/file.hpp"
#include "storage/backend.hpp"
#include "storage/local_output.hpp"
#include "storage/names.hpp"

namespace arc::detail {
namespace {

bool is_absence(int failure) {
  return failure == ENOENT || failure == ENOTDIR;
}

template <class Visit>
std::error_code for_each_leaf(const std::string& folder, Visit visit) {
  std::error_code failure;
  std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, failure);
  for (; !failure && entry != decltype(entry){}; entry.increment(failure)) {
    visit(entry->path().filename().string());
  }
  return is_absence(failure.value()) ? std::error_code{} : failure;
}

class LocalStorage final : public StorageBackend {
 public:
  Listing list(const std::string& name) const override {
    Listing listing{find(name), {}};
    const PathParts parts = split_path(name);
    const auto add_chunk = [&](std::uint32_t chunk) {
      const auto object = find(chunk_file_name(name, chunk));
      if (object) listing.chunks[chunk] = *object;
      return object.has_value();
    };
    const std::error_code failure = for_each_leaf(parts.folder, [&](const std::string& leaf) {
      if (const auto chunk = chunk_number_in(leaf, parts.leaf)) add_chunk(*chunk);
    });
    if (failure == std::errc::permission_denied) {
      // A folder that cannot be listed may still answer for each name.
      for (std::uint32_t chunk = 0; chunk < max_chunk_files && add_chunk(chunk);) ++chunk;
    } else if (failure) {
      throw system_failure("list the folder of " + name, failure.value());
    }
    return listing;
  }

  std::optional<Object> find(const std::string& name) const override {
    struct stat status = {};
    if (::stat(name.c_str(), &status) != 0) {
      if (is_absence(errno)) return std::nullopt;
      throw system_failure("examine " + name);
    }
    if (S_ISDIR(status.st_mode)) return std::nullopt;
    return Object{name, static_cast<std::uint64_t>(status.st_size)};
  }

  std::unique_ptr<RandomSource> open(const Object& object) const override {
    return std::make_unique<File>(object.name);
  }

  std::unique_ptr<Upload> create(const std::string& name,
                                 const OutputOptions& options) const override {
    return create_local_output(name, options);
  }

  void remove(const std::string& name) const override {
    if (::unlink(name.c_str()) != 0 && errno != ENOENT) throw system_failure("remove " + name);
  }

  void remove_abandoned(const std::string& archive) const override {
    const PathParts parts = split_path(archive);
    const std::string prefix = temporary_prefix(parts.leaf);
    // What cannot be listed or removed wastes space, but is no reason to stop a backup.
    for_each_leaf(parts.folder, [&](const std::string& leaf) {
      if (leaf.starts_with(prefix)) ::unlink((parts.folder + leaf).c_str());
    });
  }
};

}  // namespace

const StorageBackend& local_storage() {
  static const LocalStorage storage;
  return storage;
}

}  // namespace arc::detail
