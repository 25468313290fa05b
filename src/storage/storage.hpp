#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "arc/files.hpp"

// Named storage: local paths and "rclone:REMOTE:PATH" alike.
namespace arc::detail {

/// An object that appears whole at `commit()`. Dropped before that, it leaves nothing behind.
class Upload : public Sink {
 public:
  virtual void commit() = 0;
};

struct Object {
  std::string name;
  std::uint64_t size = 0;
};

/// What is stored under one archive's name.
struct Listing {
  std::optional<Object> whole;             ///< NAME itself: anything but a directory
  std::map<std::uint32_t, Object> chunks;  ///< NAME.000000 and its fellows
};

/// Six digits keep `cat NAME.*` in order.
inline constexpr std::uint32_t max_chunk_files = 1'000'000;

bool is_remote(const std::string& name);
std::string chunk_file_name(const std::string& archive, std::uint64_t chunk);

/// Empty if there is nothing of that name, or no such folder.
Listing list_archive(const std::string& name);
/// The object of this very name. It costs no listing of the folder.
std::optional<Object> find_object(const std::string& name);
std::unique_ptr<RandomSource> open_object(const Object& object);
/// As `OutputFile` describes. An object that exists, without `overwrite`, is `Code::usage`.
std::unique_ptr<Upload> create_object(const std::string& name, const OutputOptions& options);
void remove_object(const std::string& name);
/// Removes what killed uploads of this archive's chunks left under temporary names.
void remove_abandoned_uploads(const std::string& archive);

}  // namespace arc::detail
