#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "arc/export.hpp"

namespace arc {

/// The numbers never change, and are the command's exit statuses.
enum class Code {
  io = 1,              ///< I/O or system error
  usage = 2,           ///< wrong usage, or an unusable passphrase or key file
  no_key = 3,          ///< no key given opens the archive
  damaged = 4,         ///< damaged or tampered with
  truncated = 5,       ///< cut short, or a chunk is missing
  unsupported = 6,     ///< not an arc archive, needs a newer arc, or past a stated limit
  command_failed = 7,  ///< the command that produced the input failed
  input_changed = 8,   ///< the archive is whole, but some input changed or could not be read
};

/// What the library throws. `what()` gives the cause and the place. It may quote file names, so
/// escape it before it goes to a terminal.
class ARC_API Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message, std::string hint = {},
        std::optional<std::uint64_t> position = {}, int system_error = 0);

  Code code() const noexcept { return code_; }
  /// The next step, or nothing. It may name a function or an option, as in "OpenOptions::header".
  const std::string& hint() const noexcept { return hint_; }
  /// The first plaintext offset that could not be delivered, where there is one.
  std::optional<std::uint64_t> position() const noexcept { return position_; }
  /// The `errno` behind the error, or 0.
  int system_error() const noexcept { return system_error_; }

 private:
  Code code_;
  std::string hint_;
  std::optional<std::uint64_t> position_;
  int system_error_;
};

}  // namespace arc
