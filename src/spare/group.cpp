#include "spare/group.hpp"

#include "crypto/crc64.hpp"
#include "format/layout.hpp"
#include "volume/first_frame.hpp"
#include "volume/window.hpp"

namespace arc::detail {

std::optional<std::size_t> part_of_set(const Volumes& volumes, std::uint32_t chunk) {
  const Part& first = volumes.parts().front();
  if (first.chunk) return volumes.part_named_for(chunk);
  return chunk_number_in_name(first.name) == chunk ? std::optional<std::size_t>(0) : std::nullopt;
}

void copy_overlap(Bytes from, std::uint64_t from_offset, MutableBytes to, std::uint64_t to_offset) {
  const std::uint64_t begin = std::max(from_offset, to_offset);
  const std::uint64_t end = std::min(from_offset + from.size(), to_offset + to.size());
  if (begin >= end) return;
  copy_bytes(from.subspan(static_cast<std::size_t>(begin - from_offset),
                          static_cast<std::size_t>(end - begin)),
             &to[static_cast<std::size_t>(begin - to_offset)]);
}

SpareGroup::SpareGroup(const Volumes& volumes, const Parameters& parameters, const SparePlan& plan,
                       std::vector<CoveredChunk> chunks)
    : volumes_(volumes),
      parameters_(parameters),
      plan_(plan),
      chunks_(std::move(chunks)),
      segments_(static_cast<unsigned>(plan.segments(chunks_))),
      known_damage_(volumes.remember_damage()) {
  if (!plan.is_set()) files_.push_back({0, 0});
  for (const CoveredChunk& chunk : chunks_) {
    if (plan.is_set()) files_.push_back({chunk.number, part_of_set(volumes, chunk.number)});
    CoveredFile& file = files_.back();
    file.headers.push_back(file.size);
    if (chunk.middle_header != 0) file.headers.push_back(file.size + chunk.middle_header);
    file.size += chunk.length;
    file.headers.push_back(file.size - plan.header_size);
  }
  for (CoveredFile& file : files_) {
    if (file.part && volumes.parts()[*file.part].size != file.size) find_shifts(file);
  }
}

std::size_t SpareGroup::lost_files() const {
  return std::ranges::count_if(files_, [](const CoveredFile& file) { return !file.part; });
}

/// How far the first frame in a stretch lies from its place.
std::optional<std::int64_t> SpareGroup::shift_within(const CoveredFile& file, Range stored) const {
  const auto frame = first_frame_in(volumes_, file.part.value(), stored, plan_.id);
  const auto prefix = frame ? parse_prefix(frame->prefix, parameters_) : std::nullopt;
  if (!frame || !prefix) return std::nullopt;
  std::uint64_t place = stored_offset(*prefix, parameters_);
  if (plan_.is_set() ? prefix->chunk != file.number : prefix->chunk >= plan_.chunks) return 0;
  for (std::size_t i = 0; !plan_.is_set() && i < prefix->chunk; ++i) place += chunks_[i].length;
  return static_cast<std::int64_t>(frame->at.offset - place);
}

// The first frame and the last show it, so one gap or insertion anywhere costs only its own bytes.
void SpareGroup::find_shifts(CoveredFile& file) const {
  const std::uint64_t size = volumes_.parts()[file.part.value()].size;
  const auto first = shift_within(file, {0, size});
  if (!first) return;
  std::optional<std::int64_t> last;
  for (std::uint64_t reach = 2 * parameters_.stride() + 2 * plan_.header_size; !last; reach *= 4) {
    last = reach < size ? shift_within(file, {size - reach, reach}) : first;
  }
  file.shifts = {*first};
  // A file that is mended meanwhile has its bytes in their places again.
  for (const std::int64_t shift : {*last, std::int64_t{0}}) {
    if (std::ranges::count(file.shifts, shift) == 0) file.shifts.push_back(shift);
  }
}

std::vector<Range> SpareGroup::read_stored(const CoveredFile& file, std::uint64_t offset,
                                           std::int64_t shift, MutableBytes out) const {
  const std::int64_t at = static_cast<std::int64_t>(offset) + shift;
  const std::size_t before = at < 0 ? at_most(-at, out.size()) : 0;
  std::vector<Range> absent;
  std::size_t end = before;
  if (file.part && before < out.size()) {
    end += read_around_faults(*volumes_.open_to_scan(*file.part), at + before, out.subspan(before),
                              absent);
  }
  for (Range& range : absent) range.offset -= at;
  std::ranges::fill(out.first(before), 0);
  std::ranges::fill(out.subspan(end), 0);
  if (before != 0) absent.push_back({0, before});
  if (end != out.size()) absent.push_back(range_between(end, out.size()));
  return absent;
}

SegmentRead SpareGroup::read(unsigned segment, const Stripes& stripes, MutableBytes out) const {
  const std::size_t block = plan_.block_size;
  const CoveredFile& file = files_[plan_.is_set() ? segment : 0];
  const std::uint64_t offset =
      (plan_.is_set() ? 0 : segment * plan_.segment_size) + stripes.first * block;
  const std::size_t size = at_most(file.size - std::min(file.size, offset), out.size());
  const auto read_shifted = [&](std::int64_t shift, MutableBytes blocks) {
    static constexpr ByteArray<max_header_size> zeros{};
    SegmentRead found{{}, read_stored(file, offset, shift, blocks.first(size))};
    std::ranges::fill(blocks.subspan(size), 0);
    for_each_header_in(file, plan_.header_size, {offset, size}, [&](std::uint64_t header) {
      copy_overlap(Bytes(zeros).first(plan_.header_size), header, blocks, offset);
    });
    for (std::size_t i = 0; i < stripes.count(); ++i) {
      found.sums.push_back(crc64(blocks.subspan(i * block, block)));
    }
    return found;
  };

  SegmentRead found = read_shifted(file.shifts.front(), out);
  for (const std::int64_t shift : std::span(file.shifts).subspan(1)) {
    ByteVector moved(out.size());
    const SegmentRead other = read_shifted(shift, moved);
    for (std::size_t i = 0; i < stripes.count(); ++i) {
      const auto& due = stripes.due[i];
      if (!due || other.sums[i] != (*due)[segment]) continue;
      copy_bytes(Bytes(moved).subspan(i * block, block), &out[i * block]);
      found.sums[i] = other.sums[i];
    }
  }
  return found;
}

Stripes SpareGroup::stripes(std::uint64_t first, std::size_t count) const {
  Stripes stripes{first, std::vector<std::optional<BlockSums>>(count)};
  for (const SpareFile& spare : spares) {
    spare.read_sums(first, stripes.due);
    if (std::ranges::count(stripes.due, std::optional<BlockSums>()) == 0) break;
  }
  return stripes;
}

}  // namespace arc::detail
