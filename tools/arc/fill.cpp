#include <array>
#include <utility>

#include "arc/files.hpp"
#include "arc/fill.hpp"
#include "command.hpp"
#include "fill_watch.hpp"
#include "flag_names.hpp"
#include "io/descriptors.hpp"
#include "io/terminal.hpp"
#include "json.hpp"
#include "messages.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

constexpr unsigned most_passes = 1000;

std::string size_text(std::uint64_t bytes) {
  return short_size(static_cast<double>(bytes));
}

std::string typed_answer(const std::string& question) {
  TypedLine line(question, TypedLine::Echo::on);
  std::string answer;
  for (std::array<std::uint8_t, 1> byte{}; line.read(byte) != 0 && byte[0] != '\n';) {
    answer += static_cast<char>(byte[0]);
  }
  return answer;
}

bool user_agrees(const FillTarget& target) {
  if (!has_terminal()) return false;
  const std::string size = size_text(target.size.value_or(0));
  if (target.kind != FillTarget::Kind::device) {
    return typed_answer(concat(target.path, " is on the root filesystem (", size,
                               " free). Type yes to fill it: ")) == "yes";
  }
  const std::string answer = typed_answer(concat(
      "All data on ", target.path, " (", target.model.empty() ? "unknown model" : target.model,
      ", ", size, ") will be lost. Type its name to go on: "));
  return !answer.empty() && (answer == target.path || "/dev/" + answer == target.path);
}

FillOptions fill_options_from(const Arguments& arguments) {
  FillOptions options;
  options.size = arguments.size("--size");
  options.reserve = arguments.size("--reserve").value_or(0);
  if (const auto passes = arguments.number("--passes", 1, most_passes)) {
    options.passes = static_cast<unsigned>(*passes);
  }
  options.quick = arguments.has("--quick");
  options.directories = arguments.has("--directories");
  options.verify = arguments.has("--verify");
  options.keep = arguments.has("--keep");
  options.append = arguments.has("--force");
  options.confirm = [force = options.append](const FillTarget& target) {
    return force || user_agrees(target);
  };
  return options;
}

Json::Fields fill_fields(const FillReport& report) {
  const FillTarget& target = report.target;
  const auto caveat = [](const FillCaveat& item) {
    return Json::object({{"topic", item.topic}, {"message", with_flag_names(item.message)}});
  };
  return {{"target", target.path},
          {"kind", name_of(target.kind)},
          {"model", target.model.empty() ? Json() : Json(target.model)},
          {"flash", target.flash},
          {"size", target.size},
          {"passes", report.passes},
          {"bytes_written", report.bytes_written},
          {"bytes_verified", report.bytes_verified},
          {"seconds", report.seconds},
          {"bytes_per_second", report.bytes_per_second},
          {"unreached", report.unreached},
          {"unreached_is_exact", report.unreached_is_exact},
          {"files", Json::array(report.files, [](const std::string& name) { return Json(name); })},
          {"caveats", Json::array(report.caveats, caveat)}};
}

void say_fill_report(const FillReport& report) {
  say_note(concat("wrote ", size_text(report.bytes_written),
                  report.passes > 1 ? concat(" in ", report.passes, " passes") : "", " at ",
                  short_size(report.bytes_per_second), "/s, and finished in ",
                  clock_time(report.seconds)));
  if (report.bytes_verified != 0) {
    say_note(concat("read back ", size_text(report.bytes_verified), ", all as written"));
  }
  for (const std::string& file : report.files) say_note(concat("kept ", file));
  if (report.unreached) {
    const bool device = report.target.kind == FillTarget::Kind::device;
    say_note(concat(device ? "space" : "free space", " not reached: ", size_text(*report.unreached),
                    report.unreached_is_exact ? "" : " by the filesystem's own count"));
  }
  for (const FillCaveat& caveat : report.caveats) say_note(with_flag_names(caveat.message));
}

FillReport fill_standard_output(const Arguments& arguments, const FillOptions& options) {
  if (arguments.has("--json")) {
    throw Error(Code::usage, "--json does not apply when the data goes to standard output");
  }
  refuse_terminal("-");
  Progress progress(arguments, "filling");
  OutputFile output("-");
  FillReport report = fill(output, options, context_from(arguments, progress));
  if (options.size) {
    output.commit();
  } else {
    // Without a size, the output has refused a write, and can no longer be committed.
    sync_standard_output();
  }
  return report;
}

FillReport fill_path(const Arguments& arguments, FillOptions options) {
  FillWatch watch(arguments, options);
  return fill(arguments.operands.front(), options, watch.context());
}

void run_fill(const Arguments& arguments) {
  const FillOptions options = fill_options_from(arguments);
  const FillReport report = arguments.operands.front() == "-"
                                ? fill_standard_output(arguments, options)
                                : fill_path(arguments, options);
  if (arguments.has("--json")) {
    print_json(fill_fields(report));
  } else {
    say_fill_report(report);
  }
}

}  // namespace

Command fill_command() {
  return {
      .name = "fill",
      .summary = "overwrite free space or a device with random data",
      .synopsis = "DIRECTORY|DEVICE|- | --keep FILE",
      .examples = {"arc fill /mnt/disk", "arc fill --verify /dev/sdx"},
      .details = {"For a directory, arc overwrites the free space of its filesystem, the reserve "
                  "that the filesystem hides, the free inodes and the journal, and then gives the "
                  "space back. The report says what was not reached. On flash storage, overwriting "
                  "free space does not sanitize.",
                  "A block device is overwritten whole once its name is typed, and never while it "
                  "or a partition of it is in use. Filling the root filesystem needs confirmation "
                  "too. With -, the data goes to standard output. A failed --verify exits with 4."},
      .min_operands = 1,
      .max_operands = 1,
      .options = {{"--size", "", "SIZE", "write at most SIZE in each pass"},
                  {"--reserve", "", "SIZE", "leave SIZE free at all times"},
                  {"--passes", "", "N", "write N times (default: 1; a flash device: 2)"},
                  {"--quick", "", "", "only write until the disk is full, and sync"},
                  {"--directories", "", "", "also overwrite deleted names in all directories"},
                  {"--verify", "", "", "read the data back from the device"},
                  {"--keep", "", "", "write FILE until the disk is full, and leave it"},
                  {"--force", "-f", "", "ask no question; with --keep, append to FILE"},
                  json_option,
                  threads_option,
                  progress_option,
                  quiet_option},
      .run = run_fill};
}

}  // namespace arc::cli
