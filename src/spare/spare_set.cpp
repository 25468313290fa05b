#include "spare/spare_set.hpp"

#include <list>

#include "volume/first_frame.hpp"
#include "volume/header_search.hpp"
#include "volume/spare_names.hpp"

namespace arc::detail {
namespace {

/// The spares of one plan.
struct Edition {
  struct Group {
    std::vector<CoveredChunk> chunks;
    std::vector<SpareFile> spares;
  };

  SpareOrder order;
  std::map<std::uint32_t, Group> groups = {};
  std::size_t size = 0;

  std::vector<CoveredChunk> chunks() const {
    std::vector<CoveredChunk> all;
    for (const auto& [number, group] : groups) {
      all.insert(all.end(), group.chunks.begin(), group.chunks.end());
    }
    std::ranges::sort(all, {}, &CoveredChunk::number);
    return all;
  }
};

/// Returns why not, if it cannot.
std::optional<UnusableSpare::Reason> add_to_editions(const Object& object, const Volumes& volumes,
                                                     const Parameters& parameters,
                                                     std::list<Edition>& editions) {
  using Reason = UnusableSpare::Reason;
  const auto file = open_object(object);
  auto found = find_spare_text(*file);
  if (!found) {
    const ByteVector start = read_up_to(*file, 0, spare_first_line.size());
    const bool is_newer = text_of(start).starts_with(spare_marker) &&
                          start.size() > spare_marker.size() && start[spare_marker.size()] > '1' &&
                          start[spare_marker.size()] <= '9';
    return is_newer ? Reason::newer : Reason::damaged;
  }
  SpareText& text = found->text;
  const SparePlan& plan = text.order.plan;
  if (plan.id != parameters.id || plan.header_size != parameters.header_size) {
    return Reason::foreign;
  }
  const Part& first = volumes.parts().front();
  if (plan.is_set() ? !first.chunk && !chunk_number_in_name(first.name)
                    : volumes.parts().size() > 1) {
    return Reason::other_cut;
  }
  const SpareRecords records(plan, static_cast<std::size_t>(plan.segments(text.chunks)),
                             found->bytes);
  // A few lines of text must not be able to claim work on terabytes.
  if (object.size < records.file_size() / 16) return Reason::damaged;

  auto edition = std::ranges::find(editions, plan, [](auto& other) { return other.order.plan; });
  if (edition == editions.end()) edition = editions.insert(edition, {text.order});
  Edition::Group& group = edition->groups[text.number % plan.groups];
  if (group.spares.empty()) group.chunks = text.chunks;
  if (group.chunks != text.chunks) return Reason::damaged;
  if (std::ranges::count(group.spares, text.number, &SpareFile::number) != 0) return std::nullopt;
  group.spares.push_back({object, text.number, text.number / plan.groups, records});
  if (text.order.spares > edition->order.spares) edition->order = text.order;
  ++edition->size;
  return std::nullopt;
}

}  // namespace

std::string UnusableSpare::cause() const {
  switch (reason) {
    case Reason::damaged:
      return "the spare file is damaged";
    case Reason::newer:
      return "the spare file needs a newer arc";
    case Reason::foreign:
      return "the spare file is foreign: it belongs to another archive";
    case Reason::stale:
      return "the spare file is stale: it covers another writing of some chunks than is stored";
    default:
      return "the spare file was made when the archive was cut into other files or groups";
  }
}

bool was_written_again(const Volumes& volumes, const Parameters& parameters, const SparePlan& plan,
                       const std::vector<CoveredChunk>& chunks) {
  const auto shows_it = [&](std::size_t part, Range stored) {
    const auto frame = first_frame_in(volumes, part, stored, plan.id);
    const auto prefix = frame ? parse_prefix(frame->prefix, parameters) : std::nullopt;
    if (!prefix) return false;
    const auto listed = std::ranges::lower_bound(chunks, prefix->chunk, {}, &CoveredChunk::number);
    return prefix->chunk >= plan.chunks ||
           (listed != chunks.end() && listed->number == prefix->chunk &&
            listed->nonce != prefix->nonce);
  };
  std::uint64_t offset = 0;
  for (const CoveredChunk& chunk : chunks) {
    const auto part = plan.is_set() ? part_of_set(volumes, chunk.number) : 0;
    if (part && shows_it(*part, {offset, chunk.length})) return true;
    if (!plan.is_set()) offset += chunk.length;
  }
  for (std::size_t part = volumes.parts().size();
       part-- > 0 && volumes.parts()[part].chunk >= plan.chunks;) {
    if (shows_it(part, {0, near_distance})) return true;
  }
  return false;
}

SpareSet::SpareSet(const Volumes& volumes, const Parameters& parameters) {
  using Reason = UnusableSpare::Reason;
  std::list<Edition> editions;
  for (const Object& object : spare_files_of(volumes)) {
    std::optional<Reason> reason = Reason::damaged;
    try {
      reason = add_to_editions(object, volumes, parameters, editions);
    } catch (const Error& error) {
      if (error.code() != Code::io) throw;  // One that cannot be opened is as good as damaged.
    }
    if (reason) unusable_.push_back({object, *reason});
  }
  const auto reject = [&](const Edition& edition, Reason reason) {
    for (const auto& [number, group] : edition.groups) {
      for (const SpareFile& spare : group.spares) unusable_.push_back({spare.object, reason});
    }
    return true;
  };
  editions.remove_if([&](const Edition& edition) {
    return was_written_again(volumes, parameters, edition.order.plan, edition.chunks()) &&
           reject(edition, Reason::stale);
  });
  if (editions.empty()) return;

  const auto best = std::ranges::max_element(editions, {}, &Edition::size);
  // If spares disagree about chunks that are lost, nothing shows which of them are the newer.
  const bool in_doubt = std::ranges::any_of(editions, [&](const Edition& other) {
    return other.order.plan.nonces != best->order.plan.nonces;
  });
  for (const Edition& edition : editions) {
    if (in_doubt) reject(edition, Reason::stale);
    if (!in_doubt && &edition != &*best) reject(edition, Reason::other_cut);
  }
  if (in_doubt) return;
  order_ = best->order;
  for (auto& [number, found] : best->groups) {
    SpareGroup group(volumes, parameters, order_->plan, std::move(found.chunks));
    group.spares = std::move(found.spares);
    groups_.emplace(number, std::move(group));
  }
}

std::string SpareSet::name_of(std::uint32_t spare) const {
  if (const auto group = groups_.find(spare % order_.value().plan.groups); group != groups_.end()) {
    for (const SpareFile& file : group->second.spares) {
      if (file.number == spare) return file.object.name;
    }
  }
  const std::string& sibling = groups_.begin()->second.spares.front().object.name;
  return with_chunk_number(std::string(without_chunk_number(sibling)), spare);
}

}  // namespace arc::detail
