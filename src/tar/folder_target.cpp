#include "tar/folder_target.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <random>
#include <utility>

#include "tar/plaintext.hpp"

namespace arc::tar {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_draft_name = std::string_view(".arc-4294967295.part").size();
/// Drafts are open files. With none to spare, libarchive would fail to look up owners, in silence.
constexpr std::uint64_t ample_descriptors = 256;

/// With its "/", or empty.
std::string_view parent_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

}  // namespace

void FolderTarget::Free::operator()(archive_entry* entry) const {
  archive_entry_free(entry);
}

FolderTarget::FolderTarget(const FolderOptions& options, Troubles& troubles)
    : troubles_(troubles),
      overwrite_(options.overwrite),
      on_one_thread_(options.on_one_thread || descriptor_limit() < ample_descriptors),
      next_draft_number_(std::random_device()()) {
  std::error_code failure;
  if (!options.folder.empty()) {
    fs::create_directories(options.folder, failure);
    if (!failure) root_ = (fs::canonical(options.folder, failure) / "").string();
    if (failure) {
      throw Error(Code::io, "cannot use the folder " + options.folder + ": " + failure.message());
    }
  }
  folders_[""] = fs::is_empty(on_disk(""), failure);
  for (const std::string& name : options.spared) {
    if (const auto file = existing_at(fs::canonical(name, failure).string())) {
      spared_.insert(file->device_and_inode);
    }
  }
  // As with tar, only root gets the owners, and modes that the umask would forbid.
  flags_ = ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_XATTR | ARCHIVE_EXTRACT_SECURE_NODOTDOT;
  if (is_superuser()) flags_ |= ARCHIVE_EXTRACT_OWNER | ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_ACL;
  if (root_.empty()) flags_ |= ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS;
}

std::string FolderTarget::on_disk(const std::string& path) const {
  return root_.empty() && path.empty() ? "." : root_ + path;
}

void FolderTarget::restore(const Place& place, const MemberHeader& header, TarInput& input) {
  const Member& member = header.member;
  if (member.kind == Kind::other) {
    throw Refusal(Code::unsupported, "it continues a file from another volume of the tar");
  }
  make_way_to(place.path);
  if (member.kind == Kind::folder) return restore_folder(place, header.entry);
  // libarchive would let these decide what the entry is.
  archive_entry_copy_hardlink(header.entry, nullptr);
  if (member.kind != Kind::symlink) archive_entry_copy_symlink(header.entry, nullptr);
  if (member.kind == Kind::symlink && member.link.empty()) {
    throw Refusal(Code::unsupported, "it is a symlink to nothing");
  }
  if (may_write_behind(place, header)) return write_behind(place, header, input);
  put_in_place(place, existing_at(on_disk(place.path)), header.entry,
               [&](const EntryWriter::Take& take) {
                 read_contents(input, member.data_offset, header.extents, take);
               });
}

void FolderTarget::link(const Place& place, const std::string& source) {
  make_way_to(place.path);
  const auto existing = existing_at(on_disk(place.path));
  // Renaming one name of a file to another does nothing, and would leave the temporary name.
  const auto original = existing ? existing_at(on_disk(source)) : std::nullopt;
  if (existing && original && existing->device_and_inode == original->device_and_inode) return;
  const Entry entry(archive_entry_new());
  if (!entry) throw std::bad_alloc();
  archive_entry_copy_hardlink(entry.get(), on_disk(source).c_str());
  guarded_parent_.reset();
  put_in_place(place, existing, entry.get(), nullptr);
}

std::vector<std::string> FolderTarget::settle() {
  behind_.settle_all();
  return std::exchange(failed_late_, {});
}

void FolderTarget::make_way_to(const std::string& path) {
  if (climbs(path)) throw Refusal(Code::unsupported, "its name has '..' in it");
  const std::string_view parent = parent_of(path);
  // Past this, libarchive would change the working directory of all threads.
  if (root_.size() + std::max(path.size(), parent.size() + longest_draft_name) >
      UnfinishedPath::max_size) {
    throw Refusal(Code::unsupported, "its path would have more than 4095 bytes");
  }
  if (parent == guarded_parent_) return;
  for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    const std::string folder = path.substr(0, end);
    if (!has_removed_folder_ && folders_.contains(folder)) continue;
    if (behind_.holds(folder)) behind_.settle_all();
    const auto existing = existing_at(on_disk(folder));
    if (existing && !existing->is_folder) {
      throw Refusal(Code::unsupported,
                    folder + (existing->is_symlink ? " is a symlink, and none is followed"
                                                   : " is in the way, and is not a folder"));
    }
    std::error_code failure;
    if (!existing) fs::create_directory(on_disk(folder), failure);
    if (failure) refuse_for("cannot make the folder " + folder, failure.value());
    if (!existing || !folders_.contains(folder)) folders_[folder] = !existing;
  }
}

void FolderTarget::require_replaceable(const Place& place, const Existing& existing) const {
  if (spared_.contains(existing.device_and_inode)) {
    throw Refusal(Code::usage, "it would replace the archive that is being read");
  }
  const auto folder = folders_.find(place.path);
  if (overwrite_ || place.is_repeated || (folder != folders_.end() && folder->second)) return;
  throw Refusal(Code::usage, "it already exists",
                "add FolderOptions::overwrite to replace what exists");
}

void FolderTarget::restore_folder(const Place& place, archive_entry* entry) {
  const std::string name = on_disk(place.path);
  const auto existing = existing_at(name);
  if (existing && existing->is_folder) {
    // libarchive would set its times at once.
    if (folders_[place.path] || overwrite_)
      postponed_[place.path].reset(archive_entry_clone(entry));
    return;
  }
  if (existing) {
    require_replaceable(place, *existing);
    std::error_code failure;
    fs::remove(name, failure);
    if (failure) refuse_for("cannot replace it", failure.value());
  }
  write_folder(place.path, entry);
  folders_[place.path] = true;
}

void FolderTarget::put_in_place(const Place& place, const std::optional<Existing>& existing,
                                archive_entry* entry, const EntryWriter::Contents& contents) {
  if (place.path.empty()) throw Refusal(Code::unsupported, "it has no name");
  if (existing) require_replaceable(place, *existing);
  if (existing && existing->is_folder) behind_.settle_all();
  const auto draft = new_draft(writer_, place.path, entry);
  report_lack(place.path, draft->complete(contents));
  give_name(*draft, place.path, existing);
}

// In a folder of this run's own, only a member whose name differs in case could be in the way.
bool FolderTarget::may_write_behind(const Place& place, const MemberHeader& header) const {
  const Member& member = header.member;
  const std::string_view parent = parent_of(place.path);
  const auto folder = folders_.find(std::string(parent.substr(0, parent.size() - 1)));
  return !on_one_thread_ && member.kind == Kind::file &&
         member.size <= WriteBehind::max_file_size &&
         header.extents == std::vector<Range>{{0, member.size}} && !place.is_repeated &&
         !folders_.contains(place.path) && folder != folders_.end() && folder->second;
}

void FolderTarget::write_behind(const Place& place, const MemberHeader& header, TarInput& input) {
  std::vector<std::uint8_t> contents;
  contents.reserve(static_cast<std::size_t>(header.member.size));
  read_contents(input, header.member.data_offset, header.extents,
                [&](std::uint64_t /*offset*/, Bytes bytes) {
                  contents.insert(contents.end(), bytes.begin(), bytes.end());
                });
  behind_.add({place.path, header.member.name, std::move(contents),
               new_draft(behind_.next_writer(), place.path, header.entry)});
}

void FolderTarget::settle_file(WriteBehind::File& file) {
  try {
    report_lack(file.path, file.outcome.get());
    const auto existing = existing_at(on_disk(file.path));
    if (existing) require_replaceable({file.path, false}, *existing);
    give_name(*file.draft, file.path, existing);
  } catch (const Refusal& refusal) {
    troubles_.refuse_member(file.member_name, refusal);
    failed_late_.push_back(file.path);
  }
}

std::unique_ptr<Draft> FolderTarget::new_draft(EntryWriter& writer, const std::string& path,
                                               archive_entry* entry) {
  const std::string parent(parent_of(path));
  // libarchive's guard walks the whole path. That cannot have changed if the member before this one
  // went into the same folder.
  const bool is_guarded = std::exchange(guarded_parent_, std::nullopt) == parent;
  auto draft = std::make_unique<Draft>(
      writer, root_ + parent + ".arc-" + std::to_string(next_draft_number_++) + ".part", entry,
      flags_ | (is_guarded ? 0 : ARCHIVE_EXTRACT_SECURE_SYMLINKS));
  guarded_parent_ = parent;
  return draft;
}

void FolderTarget::give_name(Draft& draft, const std::string& path,
                             const std::optional<Existing>& existing) {
  const std::string name = on_disk(path);
  if (existing && existing->is_folder) {
    std::error_code failure;
    fs::remove(name, failure);
    if (failure) refuse_for("cannot replace the folder of that name", failure.value());
    has_removed_folder_ = true;
    guarded_parent_.reset();
    folders_.erase(path);
    postponed_.erase(path);
  }
  draft.rename_to(name);
}

void FolderTarget::write_folder(const std::string& path, archive_entry* entry, int more_flags) {
  guarded_parent_.reset();
  folder_writer_.begin(on_disk(path), entry, flags_ | more_flags | ARCHIVE_EXTRACT_SECURE_SYMLINKS);
  report_lack(path, folder_writer_.end(nullptr));
  guarded_parent_ = parent_of(path);
}

void FolderTarget::report_lack(const std::string& path, const std::string& message) {
  if (message.empty()) return;
  // Many filesystems have no xattrs or ACLs, and tar too only warns of those.
  const auto mentions = [&](const char* word) { return message.find(word) != std::string::npos; };
  if (mentions("extended attributes") || mentions(" ACL") || mentions(" acl")) {
    troubles_.warn(path + ": " + message);
  } else {
    troubles_.fail({Code::io, path + " lacks its owner, mode or times: " + message});
  }
}

void FolderTarget::finish() {
  behind_.settle_all();
  folder_writer_.close();
  const unsigned allowed = is_superuser() ? 07777 : modes_allowed();
  for (const auto& [path, entry] : postponed_) {
    try {
      // Only this flag changes the mode of a folder that exists, and it ignores the umask.
      archive_entry_set_perm(entry.get(), archive_entry_perm(entry.get()) & allowed);
      write_folder(path, entry.get(), ARCHIVE_EXTRACT_PERM);
    } catch (const Error& error) {
      troubles_.fail_member({error.code(), path + ": " + error.what()});
    }
  }
  folder_writer_.close();
}

}  // namespace arc::tar
