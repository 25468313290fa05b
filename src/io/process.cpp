#include "io/process.hpp"

#include "base/errors.hpp"

namespace arc::detail {

Process::Process(const std::vector<std::string>& arguments, const ProcessOptions& options)
    : child_(start_child(
          arguments,
          {options.input, pipe_.write_end.get(), options.errors, {}, options.hidden_variables})),
      output_(pipe_.read_end.get(), S_IFIFO, "the output of " + child_->name()) {
  pipe_.write_end = {};
}

Process::~Process() {
  pipe_.read_end = {};
}

std::size_t Process::read(MutableBytes out) {
  const std::size_t count = output_.read(out);
  if (count > 0 || out.empty()) return count;
  // A command may close its output long before it exits.
  child_->await_end(cancellation_);
  if (child_->exit_status() == 0) return 0;
  throw Error(Code::command_failed, child_->outcome(),
              "its output may be incomplete, so no archive was sealed; mend what failed, and run "
              "this again");
}

void Process::cancel() noexcept {
  output_.cancel();
  cancellation_.cancel();
}

std::optional<int> Process::exit_status() const {
  return child_->exit_status();
}

}  // namespace arc::detail
