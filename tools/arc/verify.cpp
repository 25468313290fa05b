#include "command.hpp"
#include "key_sources.hpp"
#include "opening.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace arc::cli {
namespace {

constexpr Verdicts verify_verdicts{"repairable", "repairable", "NOT repairable"};

void run_verify(const Arguments& arguments) {
  const VerifyOptions options{.chunk = arguments.number("--chunk")};
  const Names names = archive_names(arguments);
  KeySources sources(arguments, names);
  const Keys keys = sources.given_to_open();
  const Archive archive = open_archive(arguments, names, Search::everywhere);
  refuse_output_over("-", sources.inputs());
  refuse_output_over("-", archive.files());

  Progress progress(arguments, "verifying");
  Report report;
  blaming_outer_spaces(
      keys, [&] { report = verify(archive, keys, options, context_from(arguments, progress)); });
  progress.finish();
  print_report(arguments, report, verify_verdicts);
  if (report.failure) throw Error(*report.failure);
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "list all the damage in an archive, with or without a key",
      .synopsis = "[ARCHIVE...] [KEY...] [OPTION...]",
      .examples = {"arc verify home.arc", "arc verify db.arc --key-file db.key --quiet",
                   "arc verify disk.000012 --chunk 12 --json"},
      .details =
          {"Reads everything, and lists each damaged place: the file, the stored bytes, the "
           "plaintext at stake, and whether it can be repaired. Any damage exits with 4 and a "
           "cut with 5, even if it can be repaired.",
           "Without a key it checks structure and checksums, which is not authentication. With "
           "a key, from an option or the environment, it checks every tag. It never asks for one."},
      .max_operands = Command::any_number,
      .options = with_key_options({
          json_option,
          {"--chunk", "", "K", "check only chunk K, counting from 0"},
          header_option,
      }),
      .run = run_verify,
  };
}

}  // namespace arc::cli
