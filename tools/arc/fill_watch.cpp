#include "fill_watch.hpp"

#include "messages.hpp"
#include "os/standard_streams.hpp"

namespace arc::cli {

FillWatch::FillWatch(const Arguments& arguments, FillOptions& options)
    : context_(context_from(arguments)) {
  options.on_step = [this, &arguments](const std::string& step) {
    if (!stop_) stop_.emplace();
    step_ = step;
    counts_bytes_ = true;
    if (!progress_) progress_.emplace(arguments, "filling");
    if (arguments.has("--progress") || os::is_terminal(os::standard_error)) say_note(step);
  };
  options.on_step_progress = [this](std::optional<double> share) {
    counts_bytes_ = false;
    if (progress_) progress_->update_step(step_, share);
  };
  context_.on_progress = [this](std::uint64_t done, std::optional<std::uint64_t> total) {
    if (os::GentleStop::was_asked()) throw Error(Code::io, "interrupted");
    if (progress_ && counts_bytes_) progress_->update(done, total);
  };
}

}  // namespace arc::cli
