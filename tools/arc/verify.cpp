#include "command.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "several.hpp"
#include "signatures.hpp"

namespace arc::cli {
namespace {

constexpr Verdicts verify_verdicts{"repairable", "repairable", "NOT repairable"};

/// What "authentic" leaves open. It may be nothing.
std::string authorship_note(const Arguments& arguments, const Archive& archive,
                            const Report& report) {
  if (report.signature) return harmless(signature_text(*report.signature));
  if (!report.authenticated) return "";
  if (arguments.has("--expect")) return "it has the fingerprint that was expected";
  const auto takes_secret = [](const SlotInfo& slot) { return slot.known && !slot.public_key; };
  if (std::ranges::all_of(archive.slots(), takes_secret)) return "";
  return "with the public key, anyone could have written it: --expect or --signers rules that out";
}

ArchiveOutcome verify_one(const Arguments& arguments, const Names& files, const std::string& name,
                          const Keys& keys, const VerifyOptions& options) {
  const Archive archive = open_archive(arguments, files, Search::everywhere);
  refuse_output_over("-", archive.files());
  Progress progress(arguments, name.empty() ? "verifying" : "verifying " + name);
  const Report report = verify(archive, keys, options, context_from(arguments, progress));
  progress.finish();
  if (arguments.has("--json")) return {report_fields(report, verify_verdicts), report.failure};

  const std::string lead = name.empty() ? "" : harmless(name) + ": ";
  print_report(arguments, report, verify_verdicts, lead);
  if (!report.failure && !arguments.has("--quiet")) {
    const std::string note = authorship_note(arguments, archive, report);
    if (!note.empty()) print(concat(lead, note, "\n"));
  }
  return {{}, report.failure};
}

void run_verify(const Arguments& arguments) {
  const VerifyOptions options{.chunk = arguments.number("--chunk")};
  const Names names = archive_names(arguments);
  KeySources sources(arguments, names);
  const Keys keys = sources.given_to_open();
  refuse_output_over("-", sources.inputs());
  for_each_archive(arguments, archives_named(arguments, names),
                   [&](const Names& files, const std::string& name) {
                     return verify_one(arguments, files, name, keys, options);
                   });
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "list all the damage in archives, with or without a key",
      .synopsis = "[ARCHIVE...] [KEY...] [OPTION...]",
      .examples = {"arc verify home.arc", "arc verify backups/*.arc* --key-file db.key --quiet",
                   "arc verify disk.000012 --chunk 12 --json"},
      .details =
          {"Reads everything, and lists each damaged place: the file, the stored bytes, the "
           "plaintext at stake, and whether it can be repaired. Any damage exits with 4 and a "
           "cut with 5, even if it can be repaired.",
           "Without a key it checks structure and checksums, which is not authentication. With "
           "a key, from an option or the environment, it checks every tag. It never asks for one.",
           "Spare files are checked too, beside the archive or among the files named. It says how "
           "much more could be lost.",
           "Several archives are checked one by one, and the status is the highest of theirs. "
           "Files that carry one archive id, or are numbered under one name, are one archive."},
      .max_operands = Command::any_number,
      .options = with_key_options({
          json_option,
          {"--chunk", "", "K", "check only chunk K, counting from 0"},
          expect_option,
          signers_option,
          header_option,
      }),
      .run = run_verify,
  };
}

}  // namespace arc::cli
