#pragma once

#include <optional>
#include <string_view>

#include "arc/io.hpp"
#include "arc/terminal.hpp"

namespace arc::cli {

/// Whether there is a controlling terminal to ask on, whatever the standard streams are. Do not
/// call it during a `TerminalTurn`.
bool has_terminal();

/// One line typed at the controlling terminal, in answer to `question`. One at a time.
class TypedLine final : public Source {
 public:
  enum class Echo { on, off };

  /// Waits for a turn of its own, and discards what was typed before the question.
  TypedLine(std::string_view question, Echo echo);
  /// A further question, in a turn that the caller holds.
  TypedLine(const TerminalTurn& turn, std::string_view question, Echo echo);
  TypedLine(const TypedLine&) = delete;
  TypedLine& operator=(const TypedLine&) = delete;
  ~TypedLine() override;

  /// Gives the line with its end, and keeps no copy.
  std::size_t read(MutableBytes out) override;

 private:
  void ask(std::string_view question, Echo echo) const;

  std::optional<TerminalTurn> own_turn_;
  int descriptor_ = -1;
  bool ended_ = false;
};

/// Turns the echo on again if a `TypedLine` turned it off. Safe in a signal handler.
void restore_terminal() noexcept;

}  // namespace arc::cli
