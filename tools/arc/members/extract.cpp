#include "tar/extract.hpp"

#include "key_sources.hpp"
#include "plaintext_output.hpp"
#include "progress.hpp"
#include "tar_commands.hpp"
#include "tar_reading.hpp"

namespace arc::cli {

void run_extract(const Arguments& arguments) {
  arguments.exclude("--stdout", {"--directory", "--incremental"});
  tar::ExtractOptions options{
      .choice = {selection_from(arguments), tar::Exclusion(arguments.all("--exclude")),
                 arguments.number("--strip-components").value_or(0)},
      .folder = {.folder = arguments.text("--directory").value_or(""),
                 .overwrite = arguments.has("--force"),
                 .incremental = arguments.has("--incremental"),
                 .numeric_owners = arguments.has("--numeric-owner"),
                 .ignore_owners = arguments.has("--no-same-owner")}};
  const TarArchive opened = open_tar_archive(arguments);
  std::optional<PlaintextOutput> output;
  if (arguments.has("--stdout")) {
    const Names& operands = arguments.operands;
    options.contents = &output.emplace(arguments, operands.empty() ? Names{"-"} : operands);
  }
  tar::Troubles troubles = spoken_troubles();
  Progress progress(arguments, "extracting");
  blaming_outer_spaces(opened.keys, [&] {
    tar::extract(opened.archive, opened.keys, options, context_from(arguments, progress), troubles);
  });
  if (output) output->commit();
  fail_if_troubled(troubles, "not restored");
  progress.finish();
}

}  // namespace arc::cli
