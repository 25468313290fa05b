#include "tar/entry_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <system_error>

#include "tar/target.hpp"

namespace arc::tar {

void refuse_for(const std::string& action, int number) {
  const std::string message =
      number > 0 ? action + ": " + std::generic_category().message(number) : action;
  if (number == ENOSPC || number == EDQUOT || number == EROFS) {
    throw Error(Code::io, message, {}, {}, number);
  }
  throw Refusal(Code::io, message);
}

void EntryWriter::Free::operator()(archive* writer) const {
  archive_write_free(writer);
}

void EntryWriter::begin(const std::string& name, archive_entry* entry, int flags) {
  if (!writer_) {
    writer_.reset(archive_write_disk_new());
    if (!writer_) throw std::bad_alloc();
    archive_write_disk_set_standard_lookup(writer_.get());
  }
  archive_write_disk_set_options(writer_.get(), flags);
  archive_entry_copy_pathname(entry, name.c_str());
  if (archive_write_header(writer_.get(), entry) != ARCHIVE_OK) refuse();
}

std::string EntryWriter::end(const Contents& contents) {
  const auto write_piece = [&](std::uint64_t offset, Bytes bytes) {
    const auto at = static_cast<la_int64_t>(offset);
    if (archive_write_data_block(writer_.get(), bytes.data(), bytes.size(), at) < 0) refuse();
  };
  try {
    if (contents) contents(write_piece);
  } catch (...) {
    archive_write_finish_entry(writer_.get());
    throw;
  }
  const int status = archive_write_finish_entry(writer_.get());
  if (status < ARCHIVE_WARN) refuse();
  return status == ARCHIVE_OK ? "" : last_message();
}

void EntryWriter::refuse() const {
  const int number = archive_errno(writer_.get());
  refuse_for(number > 0 ? "cannot write it" : last_message(), number);
}

std::string EntryWriter::last_message() const {
  const char* const message = archive_error_string(writer_.get());
  return message != nullptr && *message != 0 ? message : "libarchive failed";
}

}  // namespace arc::tar
