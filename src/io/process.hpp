#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/child.hpp"
#include "io/descriptor.hpp"
#include "io/unseekable.hpp"

namespace arc::detail {

/// What a command does not inherit from this process.
struct ProcessOptions {
  std::optional<int> input;
  std::optional<int> errors;
  std::vector<std::string> hidden_variables;  ///< how their names start
};

/// A running command, read as `CommandOutput` describes. Its failures are `Code::command_failed`.
class Process final : public Source {
 public:
  explicit Process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() override;

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override;
  /// Known once `read` has seen the command exit.
  std::optional<int> exit_status() const;

 private:
  Pipe pipe_;
  std::unique_ptr<Child> child_;
  UnseekableReader output_;
  Cancellation cancellation_;
};

}  // namespace arc::detail
