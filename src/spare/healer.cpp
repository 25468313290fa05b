#include "spare/healer.hpp"

#include "crypto/crc64.hpp"
#include "parity/columns.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t memory_for_healing_rows = 16 * MiB;
constexpr std::size_t memory_for_corrections = 24 * MiB;

/// The parts of `ranges` within `window`, counted from its start.
std::vector<Range> clipped_to(const std::vector<Range>& ranges, Range window) {
  std::vector<Range> within;
  for (const Range range : ranges) {
    const std::uint64_t begin = std::max(range.offset, window.offset);
    const std::uint64_t end = std::min(end_of(range), end_of(window));
    if (begin < end) within.push_back({begin - window.offset, end - begin});
  }
  return within;
}

}  // namespace

/// The blocks that are to be mended.
class Healer::Request {
 public:
  const SpareGroup& group;
  unsigned segment;
  const Stripes& stripes;
  BlockSums sums;
  MutableBytes blocks;
  RangeSet& tried_in_vain;
  bool has_changed = false;

  std::uint64_t place_of(std::size_t index, unsigned of_segment) const {
    return (stripes.first + index) * group.segments() + of_segment;
  }

  bool is_open(std::size_t index) const {
    const auto& due = stripes.due[index];
    const std::uint64_t place = place_of(index, segment);
    return due && (*due)[segment] != sums[index] && tried_in_vain.next(place).offset > place;
  }

  /// The stored bytes may have changed since it was worked out, so the checksum decides.
  void apply(std::size_t index, const Correction& correction) {
    const std::size_t size = group.plan().block_size;
    const MutableBytes block = blocks.subspan(index * size, size);
    const MutableBytes place = block.subspan(correction.offset, correction.bytes.size());
    xor_into(place, correction.bytes.data());
    const std::uint64_t sum = crc64(block);
    if (sum != stripes.due[index].value()[segment]) return xor_into(place, correction.bytes.data());
    sums[index] = sum;
    has_changed = true;
  }
};

bool Healer::heal(const SpareGroup& group, unsigned segment, const Stripes& stripes, BlockSums sums,
                  MutableBytes blocks) {
  Request request{group, segment, stripes, std::move(sums), blocks, tried_in_vain_[&group]};
  for (std::size_t i = 0; i < stripes.count(); ++i) {
    const auto kept = corrections_.find({&group, segment, stripes.first + i});
    if (kept != corrections_.end() && request.is_open(i)) request.apply(i, kept->second);
  }
  // The work grows with the rows, and most damage needs few.
  const std::size_t few = group.lost_files() + 8;
  if (few < group.spares.size()) solve(request, few);
  solve(request, group.spares.size());
  return request.has_changed;
}

void Healer::solve(Request& request, std::size_t most_rows) {
  const SpareGroup& group = request.group;
  std::vector<unsigned> rows;
  for (std::size_t row = 0; row < most_rows; ++row) rows.push_back(group.spares[row].row);
  std::optional<Sweep> sweep;
  for (std::size_t first = 0; first < request.stripes.count(); ++first) {
    if (!request.is_open(first)) continue;
    if (!sweep) sweep.emplace(group, rows, memory_for_healing_rows, 1);
    std::size_t end = std::min(first + sweep->capacity(), request.stripes.count());
    while (!request.is_open(end - 1)) --end;
    const auto due = request.stripes.due.begin();
    const Stripes run{request.stripes.first + first, {due + first, due + end}};
    sweep->run(run);
    std::vector<std::vector<std::size_t>> sound_rows(run.count());
    for (std::size_t row = 0; row < most_rows; ++row) {
      const auto sums = sweep->subtract(row, group.spares[row], run);
      for (std::size_t i = 0; i < run.count(); ++i) {
        if (sums[i] && sums[i] == run.due[i]) sound_rows[i].push_back(row);
      }
    }
    for (std::size_t i = 0; i < run.count(); ++i) {
      if (!run.due[i]) continue;
      const auto unsolved = solve_stripe(request, *sweep, i, first + i, sound_rows[i]);
      if (most_rows < group.spares.size()) continue;
      for (const unsigned segment : unsolved) {
        request.tried_in_vain.add({request.place_of(first + i, segment), 1});
      }
    }
    first = end - 1;
  }
}

// The code is linear. So the rows, less the spares, are the parity of the damage alone, and
// decoding them against blocks of zeros gives the corrections.
std::vector<unsigned> Healer::solve_stripe(Request& request, const Sweep& sweep,
                                           std::size_t in_sweep, std::size_t index,
                                           const std::vector<std::size_t>& sound_rows) {
  const SpareGroup& group = request.group;
  const std::size_t size = group.plan().block_size;
  const BlockSums& due = request.stripes.due[index].value();
  const BlockSums found = sweep.sums(in_sweep);
  std::vector<unsigned> wrong;
  for (unsigned segment = 0; segment < group.segments(); ++segment) {
    if (found[segment] != due[segment]) wrong.push_back(segment);
  }
  if (wrong.empty() || sound_rows.empty()) return wrong;

  ByteVector differences(wrong.size() * size);
  const std::uint64_t sum_of_zeros = crc64(Bytes(differences).first(size));
  const auto is_right = [&](const Shard& shard) {
    return (crc64({shard.bytes, size}) ^ sum_of_zeros ^ found[shard.number]) == due[shard.number];
  };
  std::vector<Shard> lost;
  std::vector<Shard> parity;
  for (const unsigned segment : wrong) lost.push_back({segment, &differences[lost.size() * size]});
  for (const std::size_t row : sound_rows) {
    parity.push_back({group.spares[row].row, sweep.block(row, in_sweep).data()});
  }
  const ReedSolomon code(group.segments(), size);
  if (lost.size() <= parity.size()) {
    code.rebuild({}, std::span(parity).first(lost.size()), lost);
  } else {
    std::vector<FoundShard> shards;
    for (const Shard& shard : lost) {
      const auto absent = clipped_to(sweep.segment(shard.number).absent, {in_sweep * size, size});
      shards.push_back({shard, false, true, absent});
    }
    for (const Shard& shard : parity) shards.push_back({shard, true});
    heal_columns(code, shards, [&](const FoundShard& suspect) { return is_right(suspect.shard); });
  }

  std::vector<unsigned> unsolved;
  for (const Shard& shard : lost) {
    if (!is_right(shard)) {
      unsolved.push_back(shard.number);
      continue;
    }
    const Bytes solid(shard.bytes, length_before_nuls({shard.bytes, size}));
    const auto start = std::ranges::find_if(solid, [](std::uint8_t byte) { return byte != 0; });
    Correction correction{static_cast<std::size_t>(start - solid.begin()), {start, solid.end()}};
    if (shard.number == request.segment && request.is_open(index)) request.apply(index, correction);
    keep({&group, shard.number, request.stripes.first + index}, std::move(correction));
  }
  return unsolved;
}

// Reading goes forward, so the earliest segments give way.
void Healer::keep(const Key& key, Correction correction) {
  constexpr std::size_t bookkeeping = 128;
  const auto forget = [&](std::map<Key, Correction>::iterator kept) {
    kept_bytes_ -= kept->second.bytes.size() + bookkeeping;
    corrections_.erase(kept);
  };
  if (const auto old = corrections_.find(key); old != corrections_.end()) forget(old);
  kept_bytes_ += correction.bytes.size() + bookkeeping;
  corrections_.emplace(key, std::move(correction));
  while (kept_bytes_ > memory_for_corrections) forget(corrections_.begin());
}

}  // namespace arc::detail
