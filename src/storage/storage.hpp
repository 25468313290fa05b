#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arc/files.hpp"
#include "base/archive_names.hpp"
#include "io/output.hpp"

// Named storage: local paths and "rclone:REMOTE:PATH" alike.
namespace arc::detail {

struct Object {
  std::string name;
  std::uint64_t size = 0;
};

/// What is stored under one archive's name.
struct Listing {
  std::optional<Object> whole;             ///< NAME itself: anything but a directory
  std::map<std::uint32_t, Object> chunks;  ///< NAME.000000 and its fellows
};

/// An archive, and the set that is written to replace it. Once that set is whole, a marker makes it
/// the archive in one step, and only then are its files moved into place, from the first to the
/// last.
struct SwapState {
  Listing present;
  Listing successor;
  bool has_marker = false;
  /// The old object, while a remote moves a new one in. It counts only if nothing has the name.
  std::optional<Object> set_aside{};

  /// An archive in one file is the first thing to go, and counts for as long as it is there.
  bool is_decided() const { return has_marker && !present.whole; }
};

/// How an upload to a remote comes by its name.
enum class Naming {
  when_whole,
  when_whole_and_free,  ///< the same, for a name that was just seen to be free: it saves a listing
  at_once,          ///< nothing is listed, moved or deleted, so a failure can leave a cut object
  at_once_if_free,  ///< the same, and the store is asked to refuse a name that is taken
};

/// Throws if the number has too many digits.
std::string chunk_file_name(const std::string& archive, std::uint64_t chunk);

SwapState read_swap_state(const std::string& name);
/// Empty if there is nothing of that name, or no such folder. In the middle of a swap it gives the
/// successor's chunks, under the names that they have for now.
Listing list_archive(const std::string& name);
/// The object of this very name. It costs no listing of the folder.
std::optional<Object> find_object(const std::string& name);
std::unique_ptr<RandomSource> open_object(const Object& object);
/// How to upload an archive, or one chunk, with credentials that may allow nothing else. Without
/// `overwrite` it first looks, if it may, and throws `already_exists` for anything of that name.
Naming naming_for_write_only(const std::string& name, bool overwrite);
/// As `OutputFile` describes. An object that exists, without `overwrite`, is `Code::usage`.
/// `expected_size` is roughly the most that it will hold, or 0 if that is unknown.
std::unique_ptr<Upload> create_object(const std::string& name, const OutputOptions& options,
                                      Naming naming = Naming::when_whole,
                                      std::uint64_t expected_size = 0);
/// Gives an object another name in its folder, in place of whatever has that name.
void move_object(const Object& object, const std::string& name);
void remove_object(const std::string& name);
/// Removes what killed uploads of this archive, or of its successor, left under temporary names.
void remove_abandoned_uploads(const std::string& archive);

}  // namespace arc::detail
