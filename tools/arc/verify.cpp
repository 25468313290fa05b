// The commands verify and repair, which share one report.
#include "arc/verify.hpp"

#include "command.hpp"
#include "json.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "progress.hpp"

namespace arc::cli {
namespace {

/// How a report speaks of `Damage::repairable`.
struct Verdicts {
  std::string_view field;
  std::string_view yes;
  std::string_view no;
};

constexpr Verdicts verify_verdicts{"repairable", "repairable", "NOT repairable"};
constexpr Verdicts repair_verdicts{"repaired", "repaired", "NOT repaired"};

Json json_of_range(Range range) {
  return Json::object(
      {{"offset", range.offset}, {"length", is_endless(range) ? Json() : Json(range.length)}});
}

void print_json_report(const Report& report, const Verdicts& verdicts) {
  const auto of_damage = [&](const Damage& damage) {
    return Json::object(
        {{"kind", name_of(damage.kind)},
         {"file", damage.file},
         {"chunk", damage.chunk},
         {"stored", json_of_range(damage.stored)},
         {"plaintext", damage.plaintext ? json_of_range(*damage.plaintext) : Json()},
         {verdicts.field, damage.repairable},
         {"description", damage.description}});
  };
  print_json({{"stored_size", report.stored_bytes},
              {"chunks", report.chunks},
              {"frames", report.frames},
              {"authenticated", report.authenticated},
              {"linked", report.linked},
              {"damage", Json::array(report.damage, of_damage)}},
             report.failure);
}

std::string damage_line(const Damage& damage, const Verdicts& verdicts) {
  const std::string plaintext =
      damage.plaintext ? "; plaintext " + range_text(*damage.plaintext) : "";
  return concat(damage.file, ": stored ", range_text(damage.stored), ": ", damage.description,
                plaintext, "; ", damage.repairable ? verdicts.yes : verdicts.no);
}

std::string summary_lines(const Report& report) {
  std::string verdict = report.authenticated ? "intact and authentic" : "consistent";
  if (!report.damage.empty() || report.failure) verdict = report.failure ? "DAMAGED" : "repaired";
  const std::string faults =
      report.damage.empty() ? "" : concat(counted(report.damage.size(), "fault"), " in ");
  std::string text = concat(verdict, ": ", faults, counted(report.chunks, "chunk"), ", ",
                            counted(report.frames, "frame"), ", ",
                            short_size(static_cast<double>(report.stored_bytes)), "\n");
  if (!report.authenticated) {
    text += "this is not authentication: only 'arc verify' with a key detects tampering\n";
  }
  if (!report.linked) {
    text += "the chunks are not linked: they were written apart, and each is checked by itself\n";
  }
  return text;
}

void print_report(const Arguments& arguments, const Report& report, const Verdicts& verdicts) {
  if (arguments.has("--json")) {
    print_json_report(report, verdicts);
    return;
  }
  for (const Damage& damage : report.damage) print(harmless(damage_line(damage, verdicts)) + "\n");
  if (!arguments.has("--quiet")) print(summary_lines(report));
}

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

/// Two names are copies of one archive, unless they are files of different chunks.
bool are_two_copies(const Names& names) {
  if (names.size() != 2) return false;
  const auto first = chunk_suffix(names[0]);
  const auto second = chunk_suffix(names[1]);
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
  if (same_archive(first, *options.other_copy)) return first;
  throw Error(Code::usage, concat(names[0], " and ", names[1], " are not copies of one archive"),
              "encrypting the same input twice makes two archives; repair them one at a time");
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
  if (options.output) refuse_output_over(*options.output, inputs);

  Progress progress(arguments, "repairing");
  const Report report = repair(archive, options, context_from(arguments, progress));
  progress.finish();
  if (archive_to_stdout) {
    for (const Damage& damage : report.damage) say_warning(damage_line(damage, repair_verdicts));
  } else {
    print_report(arguments, report, repair_verdicts);
  }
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
