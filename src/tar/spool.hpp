#pragma once

#include <optional>
#include <string>

#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "os/scratch_file.hpp"

namespace arc::tar {

/// Keeps an index until the input ends: 16 MiB in memory, and the rest in a nameless file, as an
/// archive whose key is never stored. If that file fails, the records in memory are still whole.
class Spool {
 public:
  void append(std::string_view record);
  /// Throws only what the sink throws. False if the file failed part of the way through being read,
  /// so that the last record may be cut.
  bool write_to(Sink& sink);
  /// Set once records have been lost.
  const std::optional<Error>& failure() const { return failure_; }

 private:
  struct Overflow {
    os::ScratchFile file;
    Keys keys = {Key::generate_symmetric()};
    Writer writer{file, keys, {}, {.threads = 1}};
  };

  void flush();
  void fail(const Error& error);
  bool write_overflow_to(Sink& sink, const Overflow& overflow);

  std::string first_;
  std::string latest_;  ///< on their way to the file
  std::unique_ptr<Overflow> overflow_;
  std::optional<Error> failure_;
};

}  // namespace arc::tar
