#include "tar/folder_target.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <filesystem>
#include <random>

#include "tar/plaintext.hpp"

namespace arc::tar {
namespace {

namespace fs = std::filesystem;

/// With its "/", or empty.
std::string_view parent_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

/// Where the fault is not one member's, all the others would fail too.
[[noreturn]] void refuse_for(const std::string& action, int number) {
  const std::string message =
      number > 0 ? action + ": " + std::generic_category().message(number) : action;
  if (number == ENOSPC || number == EDQUOT || number == EROFS) {
    throw Error(Code::io, message, {}, {}, number);
  }
  throw Refusal(Code::io, message);
}

std::string last_message_of(archive* writer) {
  const char* const message = archive_error_string(writer);
  return message != nullptr ? message : "libarchive failed";
}

[[noreturn]] void refuse_as_libarchive_did(archive* writer) {
  const int number = archive_errno(writer);
  refuse_for(number > 0 ? "cannot write it" : last_message_of(writer), number);
}

}  // namespace

void FolderTarget::Free::operator()(archive* writer) const {
  archive_write_free(writer);
}

void FolderTarget::Free::operator()(archive_entry* entry) const {
  archive_entry_free(entry);
}

FolderTarget::FolderTarget(const FolderOptions& options, Troubles& troubles)
    : troubles_(troubles),
      overwrite_(options.overwrite),
      temporary_name_(".arc-" + std::to_string(std::random_device()()) + ".part") {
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

FolderTarget::Writer FolderTarget::new_writer() {
  Writer writer(archive_write_disk_new());
  if (!writer) throw std::bad_alloc();
  archive_write_disk_set_standard_lookup(writer.get());
  return writer;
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
  const auto write_piece = [&](std::uint64_t offset, Bytes bytes) {
    const auto at = static_cast<la_int64_t>(offset);
    if (archive_write_data_block(writer_.get(), bytes.data(), bytes.size(), at) < 0) {
      refuse_as_libarchive_did(writer_.get());
    }
  };
  put_in_place(place, existing_at(on_disk(place.path)), header.entry,
               [&] { read_contents(input, member.data_offset, header.extents, write_piece); });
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

void FolderTarget::make_way_to(const std::string& path) {
  if (climbs(path)) throw Refusal(Code::unsupported, "its name has '..' in it");
  const std::string_view parent = parent_of(path);
  // Past this, libarchive would change the working directory of all threads.
  if (root_.size() + std::max(path.size(), parent.size() + temporary_name_.size()) >
      UnfinishedPath::max_size) {
    throw Refusal(Code::unsupported, "its path would have more than 4095 bytes");
  }
  if (parent == guarded_parent_) return;
  for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    const std::string folder = path.substr(0, end);
    if (!has_removed_folder_ && folders_.contains(folder)) continue;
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
  guarded_parent_.reset();
  write_entry(place.path, name, entry, nullptr);
  folders_[place.path] = true;
}

void FolderTarget::put_in_place(const Place& place, const std::optional<Existing>& existing,
                                archive_entry* entry, const WriteData& write_data) {
  if (place.path.empty()) throw Refusal(Code::unsupported, "it has no name");
  if (existing) require_replaceable(place, *existing);
  const std::string temporary = root_ + std::string(parent_of(place.path)) + temporary_name_;
  UnfinishedPath unfinished(temporary);
  const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
  const bool has_data = size != 0 && archive_entry_filetype(entry) == AE_IFREG;
  try {
    write_entry(place.path, temporary, entry, write_data);
  } catch (const Error&) {
    // A writer that cannot give a file its size refuses all later ones, and never closes that one.
    writer_ = new_writer();
    std::error_code ignored;
    if (has_data && fs::is_regular_file(fs::symlink_status(temporary, ignored))) {
      fs::resize_file(temporary, 0, ignored);
    }
    throw;
  }
  // NFS reports a full disk when the file is closed, and libarchive does not listen.
  if (has_data && existing_at(temporary).value_or(Existing()).size != size) {
    throw Refusal(Code::io, "the filesystem did not keep all of it", "is it full, or over quota?");
  }
  const std::string name = on_disk(place.path);
  if (existing && existing->is_folder) {
    std::error_code failure;
    fs::remove(name, failure);
    if (failure) refuse_for("cannot replace the folder of that name", failure.value());
    has_removed_folder_ = true;
    folders_.erase(place.path);
    postponed_.erase(place.path);
  }
  if (!unfinished.rename_to(name)) {
    const int number = errno;
    refuse_for("cannot give it its name", number);
  }
}

void FolderTarget::write_entry(const std::string& path, const std::string& name,
                               archive_entry* entry, const WriteData& write_data) {
  archive* const writer =
      (archive_entry_filetype(entry) == AE_IFDIR ? folder_writer_ : writer_).get();
  // libarchive's guard walks the whole path. That cannot have changed if the member before this one
  // went into the same folder.
  const bool is_guarded = guarded_parent_ == parent_of(path);
  guarded_parent_.reset();
  archive_write_disk_set_options(writer,
                                 flags_ | (is_guarded ? 0 : ARCHIVE_EXTRACT_SECURE_SYMLINKS));
  archive_entry_copy_pathname(entry, name.c_str());
  if (archive_write_header(writer, entry) != ARCHIVE_OK) refuse_as_libarchive_did(writer);
  try {
    if (write_data) write_data();
  } catch (...) {
    archive_write_finish_entry(writer);
    throw;
  }
  const int status = archive_write_finish_entry(writer);
  if (status < ARCHIVE_WARN) refuse_as_libarchive_did(writer);
  guarded_parent_ = parent_of(path);
  if (status == ARCHIVE_OK) return;
  // Many filesystems have no xattrs or ACLs, and tar too only warns of those.
  const std::string message = last_message_of(writer);
  const auto mentions = [&](const char* word) { return message.find(word) != std::string::npos; };
  if (mentions("extended attributes") || mentions(" ACL") || mentions(" acl")) {
    troubles_.warn(path + ": " + message);
  } else {
    troubles_.fail({Code::io, path + " lacks its owner, mode or times: " + message});
  }
}

void FolderTarget::finish() {
  // Closing a writer sets the modes and times of the folders that it made.
  folder_writer_ = new_writer();
  for (const auto& [path, entry] : postponed_) {
    try {
      guarded_parent_.reset();
      write_entry(path, on_disk(path), entry.get(), nullptr);
    } catch (const Error& error) {
      troubles_.fail_member({error.code(), path + ": " + error.what()});
    }
  }
  folder_writer_.reset();
}

}  // namespace arc::tar
