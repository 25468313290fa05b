#include "fill_sanitize.hpp"

#include <array>
#include <ctime>

#include "arc/sanitize.hpp"
#include "fill_report.hpp"
#include "fill_watch.hpp"
#include "messages.hpp"

namespace arc::cli {
namespace {

std::string utc_text(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&seconds))};
}

Json::Fields sanitize_fields(const SanitizeReport& report) {
  return {{"target", report.target.path},
          {"model", null_if_empty(report.target.model)},
          {"serial", null_if_empty(report.serial)},
          {"firmware", null_if_empty(report.firmware)},
          {"size", report.target.size},
          {"method", report.method},
          {"command", report.command},
          {"started", utc_text(report.started)},
          {"finished", utc_text(report.finished)},
          {"seconds_writing", report.seconds_writing},
          {"seconds_erasing", report.seconds_erasing},
          {"seconds_reading", report.seconds_reading},
          {"bytes_read", report.bytes_read},
          {"fingerprint_left", report.fingerprint_left},
          {"result", name_of(report.result)},
          {"state", report.state},
          {"caveats", caveats_json(report.caveats)},
          {"arc_version", version()}};
}

std::string sanitize_text(const SanitizeReport& report) {
  std::string text;
  const auto line = [&](const char* name, std::string_view value) {
    text +=
        concat(padded(concat(name, ":"), 10), value.empty() ? "unknown" : harmless(value), "\n");
  };
  const std::uint64_t size = report.target.size.value_or(0);
  line("drive", concat(report.target.path, ", ", size, " bytes"));
  line("model", report.target.model);
  line("serial", report.serial);
  line("firmware", report.firmware);
  line("method", concat(report.method, ", by arc ", version()));
  line("command", report.command);
  line("started", utc_text(report.started));
  line("finished",
       concat(utc_text(report.finished), " (writing ", clock_time(report.seconds_writing),
              ", erasing ", clock_time(report.seconds_erasing), ", reading ",
              clock_time(report.seconds_reading), ")"));
  line("read", concat(report.bytes_read, " bytes, of which ", report.fingerprint_left,
                      " hold the fingerprint"));
  line("result", concat(name_of(report.result), ": ", report.state));
  for (const FillCaveat& caveat : report.caveats) line("caveat", caveat.message);
  return text;
}

void print_sanitize_report(const Arguments& arguments, const SanitizeReport& report,
                           const std::optional<Error>& failure = {}) {
  show_status("");
  if (arguments.has("--json")) {
    print_json(sanitize_fields(report), failure);
  } else if (!arguments.has("--quiet")) {
    print(sanitize_text(report));
  }
}

}  // namespace

void run_sanitize(const Arguments& arguments, FillOptions options) {
  // A signal ends arc when the watch goes, so all is said before that.
  const FillWatch watch(arguments, options);
  try {
    print_sanitize_report(arguments,
                          sanitize(arguments.operands.front(), options, watch.context()));
  } catch (const SanitizeError& error) {
    if (os::GentleStop::was_asked()) say_error(error);
    print_sanitize_report(arguments, error.report(), error);
    throw;
  }
}

}  // namespace arc::cli
