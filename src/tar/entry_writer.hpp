#pragma once

#include <functional>
#include <memory>
#include <string>

#include "arc/io.hpp"

struct archive;
struct archive_entry;

namespace arc::tar {

/// Throws a `Refusal`, or a plain `Error` where all other members would fail too.
[[noreturn]] void refuse_for(const std::string& action, int number);

/// libarchive's disk writer. Its failures are thrown as by `refuse_for`.
class EntryWriter {
 public:
  using Take = std::function<void(std::uint64_t offset, Bytes bytes)>;
  /// Gives a file's data, piece by piece.
  using Contents = std::function<void(const Take& take)>;

  /// Creates the entry. For a moment this changes the umask, so no other thread may create files.
  void begin(const std::string& name, archive_entry* entry, int flags);
  /// Writes and closes it, on any thread. Returns why it lacks an attribute, or nothing.
  std::string end(const Contents& contents);
  /// Sets the modes and times of the folders that were made. The writer can then be used again.
  void close() { writer_.reset(); }

 private:
  struct Free {
    void operator()(archive* writer) const;
  };

  [[noreturn]] void refuse() const;
  std::string last_message() const;

  std::unique_ptr<archive, Free> writer_;
};

}  // namespace arc::tar
