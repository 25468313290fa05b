#pragma once

#include "io/tar_files.hpp"
#include "tar/entry_writer.hpp"

namespace arc::tar {

/// A member under a temporary name. It is removed unless it gets its own.
class Draft {
 public:
  /// `writer` is this draft's for as long as it lives.
  Draft(EntryWriter& writer, std::string temporary, archive_entry* entry, int flags);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// As `EntryWriter::end`.
  std::string complete(const EntryWriter::Contents& contents);
  void rename_to(const std::string& name);

 private:
  EntryWriter& writer_;
  std::string temporary_;
  UnfinishedPath unfinished_{temporary_};
  std::uint64_t data_size_ = 0;
  bool is_closed_ = false;
};

}  // namespace arc::tar
