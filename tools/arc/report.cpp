#include "report.hpp"

#include "flag_names.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "signatures.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

Json json_of_range(Range range) {
  return Json::object(
      {{"offset", range.offset}, {"length", is_endless(range) ? Json() : Json(range.length)}});
}

std::string summary_lines(const Report& report, const std::string& lead) {
  std::string verdict = report.authenticated ? "intact and authentic" : "consistent";
  if (!report.damage.empty() || report.failure) verdict = report.failure ? "DAMAGED" : "repaired";
  const std::string faults =
      report.damage.empty() ? "" : concat(counted(report.damage.size(), "fault"), " in ");
  std::string text = concat(lead, verdict, ": ", faults, counted(report.chunks, "chunk"), ", ",
                            counted(report.frames, "frame"), ", ",
                            short_size(static_cast<double>(report.stored_size)), "\n");
  if (!report.authenticated) {
    text += lead + "this is not authentication: only 'arc verify' with a key detects tampering\n";
  }
  if (!report.linked) {
    text += lead +
            "the chunks are not linked: they were written apart, and each is checked by itself\n";
  }
  return text;
}

}  // namespace

std::string damage_line(const Damage& damage, const Verdicts& verdicts) {
  const std::string plaintext =
      damage.plaintext ? "; plaintext " + range_text(*damage.plaintext) : "";
  return concat(damage.file, ": stored ", range_text(damage.stored), ": ",
                with_flag_names(damage.description), plaintext, "; ",
                damage.repairable ? verdicts.yes : verdicts.no);
}

Json::Fields report_fields(const Report& report, const Verdicts& verdicts) {
  const auto of_damage = [&](const Damage& damage) {
    return Json::object(
        {{"kind", name_of(damage.kind)},
         {"file", damage.file},
         {"chunk", damage.chunk},
         {"stored", json_of_range(damage.stored)},
         {"plaintext", damage.plaintext ? json_of_range(*damage.plaintext) : Json()},
         {verdicts.field, damage.repairable},
         {"description", with_flag_names(damage.description)}});
  };
  return {{"stored_size", report.stored_size},
          {"chunks", report.chunks},
          {"frames", report.frames},
          {"authenticated", report.authenticated},
          {"linked", report.linked},
          {"signature", signature_json(report.signature)},
          {"damage", Json::array(report.damage, of_damage)}};
}

void print_report(const Arguments& arguments, const Report& report, const Verdicts& verdicts,
                  const std::string& lead) {
  for (const Damage& damage : report.damage) print(harmless(damage_line(damage, verdicts)) + "\n");
  if (!arguments.has("--quiet")) print(summary_lines(report, lead));
}

}  // namespace arc::cli
