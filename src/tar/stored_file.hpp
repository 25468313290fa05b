#pragma once

#include <atomic>

#include "tar/walk_ahead.hpp"

namespace arc::tar {

/// Hears from the open files of one tar, on any thread.
class FileWatch {
 public:
  explicit FileWatch(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void warn(const std::string& path, std::string_view words) const {
    warn_(path + " " + std::string(words));
  }
  /// The same, for a file that is not stored as it is.
  void spoil(const std::string& path, std::string_view words) {
    ++spoiled;
    warn(path, words);
  }

  std::atomic<std::uint64_t> spoiled = 0;
  std::atomic<std::size_t> open = 0;

 private:
  std::function<void(const std::string&)> warn_;
};

/// An open file whose size has gone into a header, and whose parts any threads now read.
class StoredFile {
 public:
  /// Takes the entry's file, and finds its holes.
  StoredFile(Examined& entry, FileWatch& watch);
  ~StoredFile() { --watch_.open; }

  /// What is to be read, each byte once.
  const std::vector<Range>& extents() const { return extents_; }
  bool has_holes() const { return has_holes_; }
  /// Gives zeros for what cannot be read. The last call looks whether the file has changed.
  void read_at(std::uint64_t offset, MutableBytes out);

 private:
  void find_extents();
  void check_unchanged();
  void spoil(std::string_view words);

  os::Node file_;
  os::NodeStatus status_;
  std::string path_;
  FileWatch& watch_;
  std::vector<Range> extents_;
  bool has_holes_ = false;
  std::atomic<std::uint64_t> unread_ = 0;
  std::atomic<bool> is_spoiled_ = false;
};

}  // namespace arc::tar
