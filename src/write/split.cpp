#include "write/split.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "io/folder.hpp"
#include "storage/names.hpp"
#include "write/chunk_files.hpp"
#include "write/destination.hpp"
#include "write/resume.hpp"
#include "write/session.hpp"
#include "write/swap.hpp"

namespace arc::detail {
namespace {

/// Nothing where there are no locks, as on a remote.
std::unique_ptr<LockFile> lock_set(const std::string& name) {
  if (is_remote(name)) return nullptr;
  const PathParts parts = split_path(name);
  auto lock = std::make_unique<LockFile>(parts.folder, lock_leaf(parts.leaf));
  if (lock->outcome() == LockFile::Outcome::taken) {
    throw Error(Code::io, "another process is writing " + name,
                "nothing was written; try again when it has finished", {}, EWOULDBLOCK);
  }
  return lock->outcome() == LockFile::Outcome::held ? std::move(lock) : nullptr;
}

class SplitWriter {
 public:
  SplitWriter(Source& input, const Destination& destination, const Keys& keys,
              const WriteOptions& options, const Context& context)
      : input_(input),
        destination_(destination),
        name_(destination.name),
        keys_(keys),
        options_(options),
        context_(context) {}

  Receipt run() {
    if (destination_.write_only) {
      ChunkFiles files(name_, {}, true);
      return begin(files);
    }
    lock_ = lock_set(name_);
    survey();
    if (!destination_.resume) successor_.remove_chunks_from(0);
    const bool replaces = destination_.resume ? !successor_.chunks.empty() : !present_.empty();
    if (replaces) return replace();
    ChunkFiles files(name_, std::move(present_));
    return write(files);
  }

 private:
  /// Finds what is there, refuses to lose any of it unasked, and clears up after earlier writers.
  void survey() {
    const bool may_change = destination_.resume || destination_.overwrite;
    Succession found = first_listing();
    for (const Listing* listing : {&found.present, &found.successor}) {
      if (listing->whole) refuse_to_replace_input(input_, listing->whole->name);
      for (const auto& [chunk, file] : listing->chunks) refuse_to_replace_input(input_, file.name);
    }
    if (found.is_decided() && may_change) {
      finish_swap(name_);
      found = list_succession(name_);
    }
    present_ = ChunkSet(std::move(found.present));
    successor_ = ChunkSet(std::move(found.successor));
    if (present_.whole) require_replaceable_file();
    for (const ChunkSet* set : {&present_, &successor_}) {
      if (may_change || set->chunks.empty()) continue;
      throw Error(Code::usage, set->chunks.begin()->second.name + " exists",
                  "use Destination::resume to finish that archive, or Destination::overwrite to "
                  "replace it");
    }
    if (found.has_marker) remove_object(swap_marker_name(name_));
    if (may_change) remove_abandoned_uploads(name_);
  }

  Succession first_listing() const {
    try {
      return list_succession(name_);
    } catch (const Error& error) {
      throw with_write_only_hint(error, name_);
    }
  }

  void require_replaceable_file() const {
    std::error_code ignored;
    if (!is_remote(name_) && !std::filesystem::is_regular_file(name_, ignored)) {
      throw Error(Code::usage, name_ + " is a device or a pipe, so it cannot be split",
                  "leave out Destination::split, or choose another name");
    }
    if (destination_.resume ? !successor_.chunks.empty() : destination_.overwrite) return;
    throw Error(
        Code::usage, name_ + " exists, and would hide the chunk files",
        "move it away, or replace it with Destination::overwrite and without Destination::resume");
  }

  Receipt replace() {
    ChunkFiles files(successor_name(name_), std::move(successor_));
    Receipt receipt;
    try {
      receipt = write(files);
    } catch (const Error& error) {
      if (error.code() != Code::usage) tell_what_is_left();
      throw;
    }
    if (receipt.failure && !present_.empty()) {
      tell_what_is_left();
      return receipt;
    }
    swap_in_successor(name_, receipt.chunks);
    if (!lock_) files.require_own_set(name_);
    return receipt;
  }

  void tell_what_is_left() const {
    if (present_.empty()) return;
    warn(context_, name_ +
                       " is left as it was; any finished chunks of the new archive are kept as " +
                       successor_name(name_) + ".*, for Destination::resume");
  }

  Receipt write(ChunkFiles& files) {
    const bool resumes = !files.existing().chunks.empty();
    if (!resumes && destination_.expect) {
      warn(context_,
           "nothing of " + name_ + " is stored, so it is begun anew, with a new fingerprint");
    }
    try {
      Receipt receipt = resumes
                            ? resume_archive(input_, destination_, files, keys_, options_, context_)
                            : begin(files);
      if (!lock_) files.require_own_set(files.name());
      return receipt;
    } catch (const Error& error) {
      if (error.system_error() == EBUSY) files.withdraw_if_displaced();
      throw;
    }
  }

  Receipt begin(ChunkFiles& files) {
    files.start_at(0);
    return write_new_archive(input_, files, keys_, options_, context_);
  }

  Source& input_;
  const Destination& destination_;
  const std::string& name_;
  const Keys& keys_;
  const WriteOptions& options_;
  const Context& context_;
  std::unique_ptr<LockFile> lock_;
  ChunkSet present_;
  ChunkSet successor_;
};

}  // namespace

Receipt encrypt_split(Source& input, const Destination& destination, const Keys& keys,
                      const WriteOptions& options, const Context& context) {
  return SplitWriter(input, destination, keys, options, context).run();
}

}  // namespace arc::detail
