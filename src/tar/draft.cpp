#include "tar/draft.hpp"

#include <archive_entry.h>

#include <cerrno>
#include <filesystem>

#include "tar/target.hpp"

namespace arc::tar {

Draft::Draft(EntryWriter& writer, std::string temporary, archive_entry* entry, int flags)
    : writer_(writer), temporary_(std::move(temporary)) {
  if (archive_entry_filetype(entry) == AE_IFREG) data_size_ = archive_entry_size(entry);
  try {
    writer_.begin(temporary_, entry, flags);
  } catch (const Error&) {
    writer_.close();
    throw;
  }
}

Draft::~Draft() {
  namespace fs = std::filesystem;
  if (is_closed_) return;
  // A writer that cannot give a file its size refuses all later ones, and never closes that one.
  writer_.close();
  std::error_code ignored;
  if (data_size_ != 0 && fs::is_regular_file(fs::symlink_status(temporary_, ignored))) {
    fs::resize_file(temporary_, 0, ignored);
  }
}

std::string Draft::complete(const EntryWriter::Contents& contents) {
  std::string lack = writer_.end(contents);
  is_closed_ = true;
  // NFS reports a full disk when the file is closed, and libarchive does not listen.
  if (data_size_ != 0 && existing_at(temporary_).value_or(Existing()).size != data_size_) {
    throw Refusal(Code::io, "the filesystem did not keep all of it", "is it full, or over quota?");
  }
  return lack;
}

void Draft::rename_to(const std::string& name) {
  if (unfinished_.rename_to(name)) return;
  const int number = errno;
  refuse_for("cannot give it its name", number);
}

}  // namespace arc::tar
