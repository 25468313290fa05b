#include "repair/header_history.hpp"

#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "format/foreign.hpp"
#include "format/layout.hpp"
#include "scan/cursor.hpp"
#include "volume/header_search.hpp"

namespace arc::detail {
namespace {

/// Decay changes a few digits of a random value. Another value differs in nearly all.
bool are_unrelated(Bytes first, Bytes second) {
  const std::size_t same = std::inner_product(first.begin(), first.end(), second.begin(),
                                              std::size_t{0}, std::plus(), std::equal_to());
  return 2 * same < first.size();
}

/// The rest of the first line that has this name.
std::string_view legible_field(std::string_view text, std::string_view name) {
  const std::size_t at = text.find(name);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + name.size());
  return take_until(text, '\n');
}

std::optional<std::uint64_t> legible_generation(Bytes remains) {
  return whole_number<std::uint64_t>(legible_field(text_of(remains), "\ngeneration: "));
}

bool is_strange_slot(std::string_view line, const Header& header) {
  ByteArray<32> tag{};
  if (!line.starts_with("slot: ") || !from_hex(legible_field(line, " tag="), tag)) return false;
  return std::ranges::all_of(header.slots, [&](const Slot& slot) {
    return slot.is_known() ? are_unrelated(slot.tag, tag) : !line.ends_with(slot.unknown_text);
  });
}

}  // namespace

std::optional<unsigned> slot_removed_in(const Header& other, const Header& header) {
  // A new slot is numbered above all that stay. So one below a slot that both have was not added
  // since they parted.
  bool may_be_added = header.generation > other.generation;
  for (auto slot = header.slots.rbegin(); slot != header.slots.rend(); ++slot) {
    const auto theirs = std::ranges::find(other.slots, slot->number, &Slot::number);
    if (theirs == other.slots.end() && !may_be_added) return slot->number;
    if (theirs != other.slots.end() && *theirs == *slot) may_be_added = false;
  }
  return std::nullopt;
}

bool shows_other_slots(Bytes remains, const Header& header) {
  const auto id = legible_id(remains);
  if (id && are_unrelated(*id, header.parameters.id)) return false;
  if (legible_generation(remains).value_or(header.generation) != header.generation) return true;
  for (std::string_view rest = text_of(remains); !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    ByteArray<32> hmac{};
    if (line.starts_with("hmac: ") && from_hex(legible_field(line, " "), hmac) &&
        are_unrelated(hmac, header.hmac)) {
      return true;
    }
    if (is_strange_slot(line, header)) return true;
  }
  return false;
}

bool remains_show_rekey(Volumes& volumes, const Header& header) {
  const Parameters& p = header.parameters;
  const auto shows_rekey = [&](std::size_t part, std::uint64_t offset) {
    const ByteVector remains = read_up_to(*volumes.open(part), offset, p.header_size);
    return legible_generation(remains) != 1 && shows_other_slots(remains, header);
  };
  for (std::size_t part = 0; part < volumes.parts().size(); ++part) {
    const std::uint64_t size = volumes.parts()[part].size;
    if (shows_rekey(part, 0) || shows_rekey(part, size - at_most(size, p.header_size))) return true;
  }
  // The frames tell where the other copies were, even if bytes have shifted.
  std::optional<Location> last_start;
  RecordCursor cursor(volumes, p, {});
  while (const auto record = cursor.next()) {
    if (!record->is_data()) continue;
    const std::uint64_t before = stored_offset(record->prefix, p);
    std::vector<std::uint64_t> offsets;
    const Location start{record->at.part, record->at.offset - before};
    if (std::exchange(last_start, start) != start) offsets = {0};
    if (record->prefix.ends_chunk()) offsets = header_offsets(record->prefix, p);
    for (const std::uint64_t offset : offsets) {
      const bool is_in_file = record->at.offset + offset >= before;
      if (is_in_file && shows_rekey(start.part, start.offset + offset)) return true;
    }
  }
  return false;
}

}  // namespace arc::detail
