#include <array>
#include <utility>

#include "arc/files.hpp"
#include "arc/fill.hpp"
#include "command.hpp"
#include "fill_report.hpp"
#include "fill_sanitize.hpp"
#include "fill_watch.hpp"
#include "messages.hpp"
#include "os/standard_streams.hpp"
#include "os/terminal.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

constexpr unsigned most_passes = 1000;

std::string typed_answer(const std::string& question) {
  const TerminalTurn turn;
  turn.discard_type_ahead();
  show_status("");
  os::TypedLine line(turn, harmless(question), os::TypedLine::Echo::on);
  std::string answer;
  for (std::array<std::uint8_t, 1> byte{}; line.read(byte) != 0 && byte[0] != '\n';) {
    answer += static_cast<char>(byte[0]);
  }
  return answer;
}

bool user_agrees(const FillTarget& target) {
  if (!os::has_terminal()) return false;
  const std::string size = short_size(static_cast<double>(target.size.value_or(0)));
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
    os::sync_standard_output();
  }
  return report;
}

FillReport fill_path(const Arguments& arguments, FillOptions options) {
  FillWatch watch(arguments, options);
  try {
    return fill(arguments.operands.front(), options, watch.context());
  } catch (const FillError& error) {
    if (arguments.has("--json")) {
      print_json(fill_fields(error.report()), error);
    } else {
      say_fill_report(error.report());
    }
    throw;
  }
}

void run_fill(const Arguments& arguments) {
  const FillOptions options = fill_options_from(arguments);
  if (arguments.has("--sanitize")) return run_sanitize(arguments, options);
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
      .synopsis = "DIRECTORY|DEVICE|- | --keep FILE | --sanitize DEVICE",
      .examples = {"arc fill /mnt/disk", "arc fill --verify /dev/sdx",
                   "arc fill --sanitize /dev/nvme9n1 --json > erased.json"},
      .details = {"For a directory, arc overwrites the free space of its filesystem, the reserve "
                  "that the filesystem hides, deleted names in all of its directories, the free "
                  "inodes and the journal, and then gives the "
                  "space back. The report says what was not reached. On flash storage, overwriting "
                  "free space does not sanitize.",
                  "A block device is overwritten whole once its name is typed, and never while it "
                  "or a partition of it is in use. Filling the root filesystem needs confirmation "
                  "too. With -, the data goes to standard output. Sectors that cannot be written "
                  "are passed over and listed. That, or a failed --verify, exits with 4.",
                  "--sanitize overwrites a whole drive, has it run its strongest erase command "
                  "through nvme, hdparm or blkdiscard, and searches every sector for what was "
                  "written. If any is left it exits with 4. A drive with no such command is left "
                  "as it was, with 6. A partition is refused, and so is a command that would reach "
                  "another namespace. The report goes to standard output."},
      .min_operands = 1,
      .max_operands = 1,
      .options = {{"--size", "", "SIZE", "write at most SIZE in each pass"},
                  {"--reserve", "", "SIZE", "leave SIZE free at all times"},
                  {"--passes", "", "N", "write N times (default: 1; a flash device: 2)"},
                  {"--quick", "", "", "only write until the disk is full, and sync"},
                  {"--directories", "", "", "with --quick: still overwrite deleted names"},
                  {"--verify", "", "", "read the data back from the device"},
                  {"--keep", "", "", "write FILE until the disk is full, and leave it"},
                  {"--sanitize", "", "", "also have a whole drive erase itself, and check"},
                  {"--force", "-f", "", "ask no question; with --keep, append to FILE"},
                  json_option,
                  threads_option,
                  progress_option,
                  quiet_option},
      .run = run_fill};
}

}  // namespace arc::cli
