#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "io/tar_files.hpp"
#include "tar/target.hpp"
#include "tar/troubles.hpp"

namespace arc::tar {

struct FolderOptions {
  std::string folder;  ///< made if need be; empty for the current one
  bool overwrite = false;
  std::vector<std::string> spared;  ///< files that are never replaced
};

/// Restores members below a folder, through libarchive. Each is written under a temporary name, and
/// gets its own once it is whole. No path leads through a symlink.
class FolderTarget final : public Target {
 public:
  FolderTarget(const FolderOptions& options, Troubles& troubles);

  void restore(const Place& place, const MemberHeader& header, TarInput& input) override;
  void link(const Place& place, const std::string& source) override;
  bool bears_gaps() const override { return true; }
  /// Gives the folders their modes and times, which writing in them would have spoilt.
  void finish() override;

 private:
  struct Free {
    void operator()(archive* writer) const;
    void operator()(archive_entry* entry) const;
  };
  using Entry = std::unique_ptr<archive_entry, Free>;
  using Writer = std::unique_ptr<archive, Free>;
  using WriteData = std::function<void()>;

  static Writer new_writer();
  std::string on_disk(const std::string& path) const;
  void make_way_to(const std::string& path);
  void require_replaceable(const Place& place, const Existing& existing) const;
  void restore_folder(const Place& place, archive_entry* entry);
  void put_in_place(const Place& place, const std::optional<Existing>& existing,
                    archive_entry* entry, const WriteData& write_data);
  void write_entry(const std::string& path, const std::string& name, archive_entry* entry,
                   const WriteData& write_data);

  Troubles& troubles_;
  bool overwrite_;
  std::string root_;  ///< empty, or a path with no symlinks that ends in "/"
  std::string temporary_name_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> spared_;
  int flags_ = 0;
  Writer writer_ = new_writer();
  /// Kept apart, because it holds the modes and times of folders until it is closed.
  Writer folder_writer_ = new_writer();
  /// The paths known to be true folders, and whether their modes and times are the tar's to set.
  std::unordered_map<std::string, bool> folders_;
  /// Where case is ignored, a folder that is gone may still be in `folders_`, spelt another way.
  bool has_removed_folder_ = false;
  /// Folders that were there before their members came. Children sort before parents.
  std::map<std::string, Entry, std::greater<>> postponed_;
  std::optional<std::string> guarded_parent_;
};

}  // namespace arc::tar
