#pragma once

#include <string_view>

#include "arc/io.hpp"
#include "arc/terminal.hpp"

namespace arc::os {

/// Whether there is a terminal to ask on, whatever the standard streams are. Do not call it during
/// a `TerminalTurn`.
bool has_terminal();

/// One line typed at the terminal, in answer to `question`. One at a time, and only in the command.
class TypedLine final : public Source {
 public:
  enum class Echo { on, off };

  TypedLine(const TerminalTurn& turn, std::string_view question, Echo echo);
  TypedLine(const TypedLine&) = delete;
  TypedLine& operator=(const TypedLine&) = delete;
  ~TypedLine() override;

  /// Gives the line with its end, and keeps no copy.
  std::size_t read(MutableBytes out) override;

 private:
  const TerminalTurn& turn_;
  bool ended_ = false;
};

/// Turns the echo on again if a `TypedLine` turned it off. Safe in a signal handler.
void restore_terminal() noexcept;

}  // namespace arc::os
