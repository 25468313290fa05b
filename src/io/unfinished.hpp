#pragma once

#include <sys/types.h>

#include <string>

namespace arc::detail {

struct UnfinishedEntry;

/// For as long as it lives, `abandon_unfinished_work` knows of a file to remove or a process to
/// stop.
class Unfinished {
 public:
  /// `name` is from `temporary_leaf`, and `directory` must stay open.
  Unfinished(int directory, const std::string& name);
  explicit Unfinished(pid_t process);
  Unfinished(const Unfinished&) = delete;
  Unfinished& operator=(const Unfinished&) = delete;
  ~Unfinished();

 private:
  UnfinishedEntry* entry_;
};

}  // namespace arc::detail
