#include "tar/extract.hpp"

#include "arc/files.hpp"
#include "key_sources.hpp"
#include "progress.hpp"
#include "tar/folder_target.hpp"
#include "tar_commands.hpp"
#include "tar_reading.hpp"

namespace arc::cli {

void run_extract(const Arguments& arguments) {
  arguments.exclude("--stdout", {"--directory"});
  tar::Selection selection = selection_from(arguments);
  const TarArchive opened = open_tar_archive(arguments);
  tar::Troubles troubles = spoken_troubles();
  Progress progress(arguments, "extracting");
  blaming_outer_spaces(opened.keys, [&] {
    using Need = tar::Plaintext::Need;
    const Context context = context_from(arguments, progress);
    tar::Plaintext plaintext(opened.archive, opened.keys, context,
                             selection.is_everything() ? Need::whole : Need::parts, troubles);
    if (arguments.has("--stdout")) {
      OutputFile output("-", {.owner_only = true});
      tar::StreamTarget target(output);
      tar::extract(plaintext, selection, target, troubles);
      output.commit();
    } else {
      tar::FolderTarget target({.folder = arguments.text("--directory").value_or(""),
                                .overwrite = arguments.has("--force"),
                                .spared = opened.archive.files(),
                                .on_one_thread = context.threads == 1},
                               troubles);
      tar::extract(plaintext, selection, target, troubles);
    }
  });
  fail_if_troubled(troubles, "not restored");
  progress.finish();
}

void abandon_extraction() noexcept {
  tar::abandon_unfinished_members();
}

}  // namespace arc::cli
