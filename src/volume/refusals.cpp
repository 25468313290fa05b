#include "volume/refusals.hpp"

#include "base/options.hpp"
#include "format/foreign.hpp"

namespace arc::detail {
namespace {

std::string describe_trace(const Volumes& volumes, const Trace& trace) {
  const std::string file =
      volumes.parts().size() == 1 ? "" : " of " + volumes.parts()[trace.at.part].name;
  return (trace.id ? "archive " + to_hex(*trace.id) : "an unknown archive") + " (" + trace.what +
         " at stored offset " + std::to_string(trace.at.offset) + file + ")";
}

}  // namespace

Error conflict_between(const Volumes& volumes, const Trace& first, const Trace& second) {
  return {
      Code::damaged,
      volumes.name() + ": it starts as " + describe_trace(volumes, first) +
          ", but holds part of another archive: " + describe_trace(volumes, second),
      "say which is meant with " + option::header +
          ": give a saved header, another chunk, or a copy cut out with 'tail -c +$((OFFSET + 1))'",
      0};
}

Error starts_too_late(const Volumes& volumes, const Trace& start) {
  return {Code::damaged,
          volumes.name() + ": " + describe_trace(volumes, start) +
              " comes after bytes that may have been another archive",
          "if it is the one that is meant, give this same file to " + option::header, 0};
}

Error why_no_header(const Volumes& volumes, Bytes start) {
  const std::string& name = volumes.parts().front().name;
  if (auto foreign = recognise_foreign(start, name)) return *foreign;
  const std::size_t solid = length_before_nuls(start);
  const auto declared = declared_header_size(start);
  if (declared && !is_header_size(*declared)) {
    return {
        Code::unsupported,
        name + ": a header of " + std::to_string(*declared) + " bytes is past the format's limit",
        "the archive needs a newer arc, or is damaged: try " + option::header +
            " with an intact header"};
  }
  const std::string_view text = text_of(start.first(solid));
  const bool starts_well = header_marker.starts_with(text) || known_format(text) ||
                           known_format(std::string(text) + "\n");
  if (start.empty() || (solid != 0 && starts_well && solid < declared.value_or(header_lead))) {
    return {Code::truncated,
            name + (start.empty() ? " is empty" : " is cut short, inside its first header"),
            "its writer or a copy did not finish", 0};
  }
  if (resembles_archive(start) || early_prefix(*volumes.open(0), {}, 1)) {
    return {Code::damaged, name + ": the header is damaged, and no intact copy was found",
            std::string(volumes.seekable() ? option::verify + " searches the whole archive for one"
                                           : "in a file, arc can reach the later copies") +
                "; or give a saved header or another chunk with " + option::header,
            0};
  }
  return {Code::unsupported, name + " is not an arc archive",
          "if it is one whose start was destroyed, give a saved header or a chunk with " +
              option::header};
}

}  // namespace arc::detail
