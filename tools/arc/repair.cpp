#include "command.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace arc::cli {
namespace {

constexpr Verdicts repair_verdicts{"repaired", "repaired", "NOT repaired"};

/// Two names are copies of one archive, unless they are files of different chunks.
bool are_two_copies(const Names& names) {
  const auto is_spare = [](std::string_view name) {
    return chunk_number_in_name(name) && without_chunk_number(name).ends_with("-arc-spare");
  };
  if (names.size() != 2 || std::ranges::any_of(names, is_spare)) return false;
  const auto first = chunk_number_in_name(names[0]);
  const auto second = chunk_number_in_name(names[1]);
  return !first || !second || first == second;
}

/// A copy that has lost all of its headers borrows the other's.
Archive open_copy(const Arguments& arguments, const std::string& name, const std::string& other) {
  try {
    return open_archive(arguments, {name}, Search::everywhere);
  } catch (const Error& error) {
    if (arguments.has("--header") || error.code() == Code::io) throw;
    try {
      return Archive(name, {.header = other, .search_everywhere = true});
    } catch (const Error&) {
      throw Error(error);
    }
  }
}

Archive open_for_repair(const Arguments& arguments, const Names& names, RepairOptions& options) {
  if (!are_two_copies(names)) return open_archive(arguments, names, Search::everywhere);
  if (!options.output) {
    throw Error(Code::usage, "merging two copies needs a file for the result",
                "add -o OUT, or repair them one at a time");
  }
  Archive first = open_copy(arguments, names[0], names[1]);
  options.other_copy = open_copy(arguments, names[1], names[0]);
  return first;
}

void run_repair(const Arguments& arguments) {
  RepairOptions options{.output = arguments.text("--output"),
                        .overwrite = arguments.has("--force"),
                        .chunk = arguments.number("--chunk")};
  const bool archive_to_stdout = options.output && is_standard_output(*options.output);
  if (archive_to_stdout) arguments.exclude("--output", {"--json"});
  if (options.output) refuse_terminal(*options.output);

  Names inputs = archive_names(arguments);
  const Archive archive = open_for_repair(arguments, inputs, options);
  for (const Names& more : {arguments.all("--header"), archive.files(),
                            options.other_copy ? options.other_copy->files() : Names{}}) {
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  refuse_output_over("-", inputs);

  Progress progress(arguments, "repairing");
  const Report report = repair(archive, options, context_from(arguments, progress));
  progress.finish();
  if (archive_to_stdout) {
    for (const Damage& damage : report.damage) say_warning(damage_line(damage, repair_verdicts));
  } else if (arguments.has("--json")) {
    print_json(report_fields(report, repair_verdicts), report.failure);
  } else {
    print_report(arguments, report, repair_verdicts);
  }
  if (report.failure) throw Error(*report.failure);
}

}  // namespace

Command repair_command() {
  return {
      .name = "repair",
      .summary = "mend a damaged archive, with no key",
      .synopsis = "ARCHIVE... [OTHER_COPY] [-o OUT] [OPTION...]",
      .examples = {"arc repair home.arc", "arc repair /cdrom/home.arc -o mended.arc",
                   "arc repair disk1/home.arc disk2/home.arc -o merged.arc"},
      .details =
          {"Restores the original bytes from parity, from the other header copies and, for one "
           "flipped bit in a frame, from its checksum. In place it writes only what it has "
           "checked, and may be stopped at any moment. What it cannot mend is listed, and it "
           "then exits with 4 or 5.",
           "Two names are taken as two copies of one archive and are merged, unless they are "
           "files of different chunks."},
      .min_operands = 1,
      .max_operands = Command::any_number,
      .options = with_shared_options({
          {"--output", "-o", "FILE", "write a mended copy (default: mend in place)"},
          {"--chunk", "", "K", "mend only chunk K, counting from 0"},
          json_option,
          header_option,
      }),
      .run = run_repair,
  };
}

}  // namespace arc::cli
