#pragma once

#include "crypto/guarded.hpp"
#include "io/program.hpp"

namespace arc::detail {

/// The file of an SSH key, however it was saved, in a form that ssh-keygen takes.
class SigningKey {
 public:
  /// Reads it, and asks for the passphrase if age protects it. What is unusable is `Code::usage`.
  explicit SigningKey(std::string path);

  const std::string& path() const { return path_; }
  /// For ssh-keygen's -f.
  os::Argument argument() const;

 private:
  std::string path_;
  /// Unset if the file will do as it is. ssh-keygen then also finds the key's other half beside it.
  std::optional<GuardedBytes> tidied_;
};

}  // namespace arc::detail
