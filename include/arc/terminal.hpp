#pragma once

#include <string_view>

#include "arc/export.hpp"

namespace arc {

/// The right to ask on the controlling terminal. The programs of one pipeline that hold one while
/// they ask do not read each other's answers. Closing another descriptor of /dev/tty ends the turn.
class ARC_API TerminalTurn {
 public:
  /// Waits until the others have their answers.
  TerminalTurn();
  TerminalTurn(const TerminalTurn&) = delete;
  TerminalTurn& operator=(const TerminalTurn&) = delete;
  ~TerminalTurn();

  /// -1 if there is no terminal. The other functions then do nothing.
  int descriptor() const noexcept { return descriptor_; }
  /// What was typed before a question is no answer to it.
  void discard_type_ahead() const noexcept;
  /// Shows a line, with ? for each byte that is not printable ASCII.
  void say(std::string_view line) const;

 private:
  int descriptor_;
};

}  // namespace arc
