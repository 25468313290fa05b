#include "volume/output_guard.hpp"

#include "base/access.hpp"
#include "io/file.hpp"
#include "os/file.hpp"

namespace arc::detail {

void refuse_output_over(const Volumes& input, const std::string& output) {
  if (!input.seekable()) return;
  const os::Status target =
      output == "-" ? os::File::inherited(os::standard_output).examine() : os::examine(output);
  for (const Part& part : input.parts()) {
    const bool is_named = part.remote || input.has_local_paths();
    const bool is_same =
        (is_named && (output == part.name || output == input.name())) ||
        (target && input.has_local_paths() && target.is_same_file(os::examine(part.name)));
    // An archive that was given open has no path.
    const auto file = is_named ? nullptr : std::dynamic_pointer_cast<const File>(input.open(0));
    if (!is_same && !(file && file->is(output))) continue;
    throw Error(Code::usage, "the output " + output + " is the same file as the input " + part.name,
                "write somewhere else");
  }
}

void refuse_output_over(const Volumes& input, const Sink& output) {
  if (const auto* file = dynamic_cast<const OutputFile*>(&output)) {
    refuse_output_over(input, Access::name(*file));
  }
}

}  // namespace arc::detail
