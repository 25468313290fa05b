#include "opening.hpp"

#include "arc/error.hpp"
#include "os/standard_streams.hpp"
#include "signatures.hpp"
#include "text.hpp"

namespace arc::cli {

Names archive_names(const Arguments& arguments) {
  Names names = arguments.operands.empty() ? Names{"-"} : arguments.operands;
  if (names == Names{"-"} && os::is_terminal(os::standard_input)) {
    throw Error(Code::usage, "no archive is given", "name one, or pipe one in");
  }
  return names;
}

Archive open_archive(const Arguments& arguments, const Names& names, Search search) {
  return Archive(names, {.header = arguments.text("--header"),
                         .search_everywhere = search == Search::everywhere,
                         .expect = arguments.text("--expect"),
                         .signers = signers_from(arguments)});
}

std::optional<Range> range_from(const Arguments& arguments) {
  const auto offset = arguments.size("--offset");
  const auto length = arguments.size("--length");
  if (!offset && !length) return {};
  return Range{offset.value_or(0), length.value_or(Range::to_end)};
}

bool is_endless(Range range) {
  return range.length >= Range::to_end - range.offset;
}

std::string range_text(Range range) {
  if (is_endless(range)) return concat("bytes from ", range.offset, " on");
  if (range.length == 0) return concat("offset ", range.offset);
  return concat("bytes ", range.offset, "-", range.offset + range.length - 1);
}

std::string slot_text(const SlotInfo& slot) {
  std::string text = concat(slot.passphrase ? "passphrase, " : "", slot.kind);
  if (!slot.age_type.empty()) text += ", " + slot.age_type;
  if (slot.post_quantum) text += " (post-quantum)";
  if (!slot.known) text += " (a kind that this arc cannot use)";
  if (slot.iterations) text += concat(", ", counted(*slot.iterations, "iteration"));
  if (slot.memory) text += concat(", ", short_size(static_cast<double>(*slot.memory)));
  return text;
}

}  // namespace arc::cli
