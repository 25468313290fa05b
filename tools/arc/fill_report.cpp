#include "fill_report.hpp"

#include "messages.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

std::string size_text(std::uint64_t bytes) {
  return short_size(static_cast<double>(bytes));
}

Json unwritable_json(const Range& range) {
  return Json::object({{"offset", range.offset}, {"length", range.length}});
}

}  // namespace

Json::Fields fill_fields(const FillReport& report) {
  const FillTarget& target = report.target;
  return {{"target", target.path},
          {"kind", name_of(target.kind)},
          {"model", null_if_empty(target.model)},
          {"flash", target.flash},
          {"size", target.size},
          {"passes", report.passes},
          {"bytes_written", report.bytes_written},
          {"bytes_verified", report.bytes_verified},
          {"seconds", report.seconds},
          {"bytes_per_second", report.bytes_per_second},
          {"unreached", report.unreached},
          {"unreached_is_exact", report.unreached_is_exact},
          {"unwritable", Json::array(report.unwritable, unwritable_json)},
          {"files", Json::array(report.files, [](const std::string& name) { return Json(name); })},
          {"caveats", caveats_json(report.caveats)}};
}

void say_fill_report(const FillReport& report) {
  say_note(concat("wrote ", size_text(report.bytes_written),
                  report.passes > 1 ? concat(" in ", report.passes, " passes") : "", " at ",
                  short_size(report.bytes_per_second), "/s, and finished in ",
                  clock_time(report.seconds)));
  if (report.bytes_verified != 0 && report.unwritable.empty()) {
    say_note(concat("read back ", size_text(report.bytes_verified), ", all as written"));
  }
  for (const std::string& file : report.files) say_note(concat("kept ", file));
  for (const Range range : report.unwritable) {
    say_note(concat("not written: bytes ", range.offset, " to ", range.offset + range.length - 1));
  }
  if (report.unreached) {
    const bool device = report.target.kind == FillTarget::Kind::device;
    say_note(concat(device ? "space" : "free space", " not reached: ", size_text(*report.unreached),
                    report.unreached_is_exact ? "" : " by the filesystem's own count"));
  }
  for (const FillCaveat& caveat : report.caveats) say_note(caveat.message);
}

Json caveats_json(const std::vector<FillCaveat>& caveats) {
  return Json::array(caveats, [](const FillCaveat& item) {
    return Json::object({{"topic", item.topic}, {"message", item.message}});
  });
}

Json null_if_empty(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace arc::cli
