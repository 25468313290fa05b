#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "tar/target.hpp"
#include "tar/troubles.hpp"
#include "tar/write_behind.hpp"

namespace arc::tar {

struct FolderOptions {
  std::string folder;  ///< made if need be; empty for the current one
  bool overwrite = false;
  std::vector<std::string> spared;  ///< files that are never replaced
  bool on_one_thread = false;
};

/// Restores members below a folder, through libarchive. Each is written under a temporary name, and
/// gets its own once it is whole. No path leads through a symlink.
class FolderTarget final : public Target {
 public:
  FolderTarget(const FolderOptions& options, Troubles& troubles);

  void restore(const Place& place, const MemberHeader& header, TarInput& input) override;
  void link(const Place& place, const std::string& source) override;
  std::vector<std::string> settle() override;
  bool bears_gaps() const override { return true; }
  /// Gives the folders their modes and times, which writing in them would have spoilt.
  void finish() override;

 private:
  struct Free {
    void operator()(archive_entry* entry) const;
  };
  using Entry = std::unique_ptr<archive_entry, Free>;

  std::string on_disk(const std::string& path) const;
  void make_way_to(const std::string& path);
  void require_replaceable(const Place& place, const Existing& existing) const;
  void restore_folder(const Place& place, archive_entry* entry);
  void put_in_place(const Place& place, const std::optional<Existing>& existing,
                    archive_entry* entry, const EntryWriter::Contents& contents);
  bool may_write_behind(const Place& place, const MemberHeader& header) const;
  void write_behind(const Place& place, const MemberHeader& header, TarInput& input);
  void settle_file(WriteBehind::File& file);
  std::unique_ptr<Draft> new_draft(EntryWriter& writer, const std::string& path,
                                   archive_entry* entry);
  void give_name(Draft& draft, const std::string& path, const std::optional<Existing>& existing);
  void write_folder(const std::string& path, archive_entry* entry, int more_flags = 0);
  void report_lack(const std::string& path, const std::string& message);

  Troubles& troubles_;
  bool overwrite_;
  bool on_one_thread_;
  std::string root_;  ///< empty, or a path with no symlinks that ends in "/"
  std::uint32_t next_draft_number_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> spared_;
  int flags_ = 0;
  EntryWriter writer_;
  /// Kept apart, because it holds the modes and times of folders until it is closed.
  EntryWriter folder_writer_;
  /// The paths known to be true folders, and whether their modes and times are the tar's to set.
  std::unordered_map<std::string, bool> folders_;
  /// Where case is ignored, a folder that is gone may still be in `folders_`, spelt another way.
  bool has_removed_folder_ = false;
  /// Folders that were there before their members came. Children sort before parents.
  std::map<std::string, Entry, std::greater<>> postponed_;
  std::optional<std::string> guarded_parent_;
  std::vector<std::string> failed_late_;
  WriteBehind behind_{[this](WriteBehind::File& file) { settle_file(file); }};
};

}  // namespace arc::tar
