#pragma once

#include <string_view>

#include "arc/io.hpp"

namespace arc::cli {

/// Whether there is a controlling terminal to ask on, whatever the standard streams are.
bool has_terminal();

/// One line typed at the controlling terminal, in answer to `question`. One at a time.
class TypedLine final : public Source {
 public:
  enum class Echo { on, off };

  TypedLine(std::string_view question, Echo echo);
  TypedLine(const TypedLine&) = delete;
  TypedLine& operator=(const TypedLine&) = delete;
  ~TypedLine() override;

  /// Gives the line with its end, and keeps no copy.
  std::size_t read(MutableBytes out) override;

 private:
  int descriptor_;
  bool ended_ = false;
};

/// Turns the echo on again if a `TypedLine` turned it off. Safe in a signal handler.
void restore_terminal() noexcept;

}  // namespace arc::cli
