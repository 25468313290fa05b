#include "arc/members.hpp"
#include "key_sources.hpp"
#include "plaintext_output.hpp"
#include "progress.hpp"
#include "tar_commands.hpp"
#include "tar_reading.hpp"

namespace arc::cli {

void run_extract(const Arguments& arguments) {
  arguments.exclude("--stdout", {"--directory", "--incremental"});
  ExtractOptions options{.patterns = patterns_from(arguments),
                         .exclude = arguments.all("--exclude"),
                         .strip_components = arguments.number("--strip-components").value_or(0),
                         .folder = arguments.text("--directory").value_or("."),
                         .overwrite = arguments.has("--force"),
                         .incremental = arguments.has("--incremental"),
                         .numeric_owners = arguments.has("--numeric-owner"),
                         .ignore_owners = arguments.has("--no-same-owner"),
                         .on_failure = say_failure};
  const TarArchive opened = open_tar_archive(arguments);
  std::optional<PlaintextOutput> output;
  if (arguments.has("--stdout")) {
    const Names& operands = arguments.operands;
    options.contents = &output.emplace(arguments, operands.empty() ? Names{"-"} : operands);
  }
  Progress progress(arguments, "extracting");
  extract(opened.archive, opened.keys, options, context_from(arguments, progress));
  if (output) output->commit();
  progress.finish();
}

}  // namespace arc::cli
