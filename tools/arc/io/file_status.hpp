#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace arc::cli {

/// Equal for two names of one file, and for two nodes of one disk.
struct FileStatus {
  std::filesystem::file_type type;
  std::uint64_t device;
  std::uint64_t inode;

  bool operator==(const FileStatus&) const = default;
};

/// Follows links. Nothing if there is no such file.
std::optional<FileStatus> status_of_path(const std::string& path);
std::optional<FileStatus> status_of_descriptor(int descriptor);

}  // namespace arc::cli
