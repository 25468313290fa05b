#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "arc/io.hpp"

// The system calls of tar/, with which this is built: it is no part of the library.
namespace arc::tar {

/// A temporary file in $TMPDIR or /tmp that has no name, and so goes with the process.
class NamelessFile final : public Sink {
 public:
  NamelessFile();
  NamelessFile(const NamelessFile&) = delete;
  NamelessFile& operator=(const NamelessFile&) = delete;
  ~NamelessFile() override;

  void write(Bytes bytes) override;
  /// A descriptor that stands at the file's start, and stays this object's.
  int rewound() const;

 private:
  int descriptor_ = -1;
};

/// Marks a path as unfinished for as long as it lives, and then removes what is left there. Only
/// one thread may use these.
class UnfinishedPath {
 public:
  static constexpr std::size_t max_size = 4095;
  static constexpr std::size_t most_at_once = 33;

  explicit UnfinishedPath(const std::string& path);
  UnfinishedPath(const UnfinishedPath&) = delete;
  UnfinishedPath& operator=(const UnfinishedPath&) = delete;
  ~UnfinishedPath();

  /// False, with `errno` set, if that fails.
  bool rename_to(const std::string& path);

 private:
  std::size_t place_ = 0;
};

/// Removes the members that are being extracted. Safe in a signal handler.
void abandon_unfinished_members() noexcept;

struct Existing {
  bool is_folder = false;
  bool is_symlink = false;
  std::pair<std::uint64_t, std::uint64_t> device_and_inode;
  std::uint64_t size = 0;
};
/// What has this name, without following a link at its end.
std::optional<Existing> existing_at(const std::string& path);

/// How many files the process may have open.
std::uint64_t descriptor_limit();
bool is_superuser();
/// The mode bits that a new file may have. No other thread may be creating one.
unsigned modes_allowed();
/// As the shell matches, except that a wildcard also takes "/" and a leading ".".
bool matches_wildcards(const std::string& pattern, const std::string& path);

}  // namespace arc::tar
