#include "volume/output_guard.hpp"

#include "base/access.hpp"
#include "io/file.hpp"
#include "storage/same_file.hpp"

namespace arc::detail {

void refuse_output_over(const Volumes& input, const std::string& output) {
  if (!input.seekable()) return;
  const Part& first = input.parts().front();
  if (first.remote || input.has_local_paths()) {
    std::vector<std::string> names = input.named_spares();
    names.push_back(input.name());
    for (const Part& part : input.parts()) names.push_back(part.name);
    return refuse_output_over(output, names);
  }
  // An archive that was given open has no path.
  const auto file = std::dynamic_pointer_cast<const File>(input.open(0));
  if (file && file->is(output)) refuse_same_file(output, first.name);
}

void refuse_output_over(const Volumes& input, const Sink& output) {
  if (const auto* file = dynamic_cast<const OutputFile*>(&output)) {
    refuse_output_over(input, Access::name(*file));
  }
}

}  // namespace arc::detail
