#include "scan/group_remains.hpp"

#include "format/checksum.hpp"
#include "format/layout.hpp"

namespace arc::detail {
namespace {

/// How many frames of its group are stored before this one.
std::size_t frames_before(const Prefix& prefix, const Parameters& p) {
  return prefix.frame % p.group_data + (prefix.parity ? *prefix.parity + 1U : 0U);
}

template <class Records>
auto first_ending_after(Records& records, std::uint64_t offset) {
  return std::ranges::partition_point(
      records, [&](const Record& record) { return end_of(record.stored()) <= offset; });
}

}  // namespace

bool GroupSighting::is_of(const Prefix& other, const Parameters& p) const {
  return other.chunk == prefix.chunk &&
         group_start(other.frame, p) == group_start(prefix.frame, p) &&
         (!is_sound || other.nonce == prefix.nonce);
}

std::uint64_t GroupSighting::start(const Parameters& p) const {
  return offset - std::min<std::uint64_t>(offset, frames_before(prefix, p) * p.stride());
}

std::uint64_t GroupSighting::end(const Parameters& p) const {
  const std::size_t data_frames =
      is_sound && prefix.ends_chunk() ? prefix.frame % p.group_data + 1 : p.group_data;
  return offset + (data_frames + p.group_parity - frames_before(prefix, p)) * p.stride();
}

GroupRemains::GroupRemains(const Parameters& parameters, const GroupSighting& seen,
                           std::vector<Record>& passed, std::deque<Record>& waiting)
    : parameters_(parameters), seen_(seen), waiting_(waiting) {
  const auto take = [&](Record& record) {
    if (record.kind == Record::Kind::frame && seen.is_of(record.prefix, parameters)) {
      sound_.push_back(&record);
    }
  };
  std::ranges::for_each(passed, take);
  std::ranges::for_each(waiting, take);
  cost_ = (passed.size() + waiting.size()) * prefix_size;
}

// Copies what garbage there is of these stored bytes, and returns how much that is.
std::uint64_t GroupRemains::gather(Range stored, MutableBytes out) const {
  std::uint64_t found = 0;
  for (auto record = first_ending_after(waiting_, stored.offset);
       record != waiting_.end() && record->at.offset < end_of(stored); ++record) {
    if (record->kind != Record::Kind::garbage || record->bytes.empty()) continue;
    const std::uint64_t begin = std::max(stored.offset, record->at.offset);
    const std::uint64_t size = std::min(end_of(stored), end_of(record->stored())) - begin;
    found += size;
    if (out.empty()) continue;
    copy_bytes(record->bytes.subspan(static_cast<std::size_t>(begin - record->at.offset),
                                     static_cast<std::size_t>(size)),
               &out[static_cast<std::size_t>(begin - stored.offset)]);
  }
  return found;
}

// The last data frame and each parity frame have it. If all are damaged, the most that agree
// decide.
Prefix GroupRemains::find_last_prefix() {
  const Parameters& p = parameters_;
  const Prefix& known = seen_.prefix;
  if (seen_.is_sound && (known.parity || known.ends_chunk())) return known.as_data();
  std::vector<Prefix> claims;
  for (std::size_t i = frames_before(known, p); i < p.group_data + p.group_parity; ++i) {
    ByteArray<prefix_size> bytes{};
    gather({seen_.offset + (i - frames_before(known, p)) * p.stride(), prefix_size}, bytes);
    cost_ += prefix_size;
    const auto claim = parse_prefix(bytes, p);
    if (claim && seen_.is_of(*claim, p) && frames_before(*claim, p) == i &&
        (claim->parity || claim->ends_chunk())) {
      claims.push_back(claim->as_data());
    }
  }
  if (claims.empty()) return known.of_full_frame(group_start(known.frame, p) + p.group_data - 1, p);
  return std::ranges::max(claims, {},
                          [&](const Prefix& claim) { return std::ranges::count(claims, claim); });
}

// Bytes may have shifted, so a damaged frame is looked for beside the nearest sound one.
void GroupRemains::lay_out(std::size_t data_frames) {
  const Parameters& p = parameters_;
  slots_.resize(data_frames + p.group_parity);
  for (Record* frame : sound_) {
    const Prefix& prefix = frame->prefix;
    const std::size_t number = prefix.frame % p.group_data;
    if (prefix.parity ? number + 1 == data_frames : number < data_frames) {
      slots_[frames_before(prefix, p)].sound = frame;
    }
  }
  const GroupSighting first =
      sound_.empty() ? seen_ : GroupSighting{sound_.front()->prefix, sound_.front()->at.offset};
  // Where the group's start is cut off, this wraps around, and nothing is found there.
  std::uint64_t offset = first.offset - frames_before(first.prefix, p) * std::uint64_t{p.stride()};
  for (Slot& slot : slots_) {
    if (slot.sound != nullptr) offset = slot.sound->at.offset;
    slot.suspect.at = {waiting_.front().at.part, offset};
    slot.suspect.size = p.stride();
    offset += p.stride();
  }
  cost_ += slots_.size() * prefix_size;
}

void GroupRemains::fill(Slot& slot, const Prefix& prefix) {
  Record& suspect = slot.suspect;
  const auto found = first_ending_after(waiting_, suspect.at.offset);
  if (found != waiting_.end() && found->kind == Record::Kind::garbage &&
      found->stored() == suspect.stored() && !found->bytes.empty()) {
    suspect.bytes = found->bytes;
    suspect.memory = found->memory;
    slot.is_all_garbage = !found->clues.forged;
  } else {
    suspect.allocate(parameters_.stride());
    std::ranges::fill(suspect.bytes, 0);
    slot.is_all_garbage = gather(suspect.stored(), suspect.bytes) == suspect.size;
  }
  suspect.prefix = prefix;
  suspect.mended = true;
  encode_prefix(prefix, parameters_.id, suspect.bytes.data());
  if (!prefix.parity) {
    const std::size_t padding = parameters_.frame_size - prefix.length;
    std::ranges::fill(suspect.bytes.subspan(prefix_size + prefix.length, padding), 0);
  }
}

// Ciphertext has no long run of zeros. A sector that could not be read has, and so has what is
// missing.
std::vector<Range> GroupRemains::blanks_in(const Record& suspect, std::size_t data_frames) const {
  constexpr std::size_t least_run = 64;
  constexpr std::size_t most_runs = 64;
  const Prefix& prefix = suspect.prefix;
  const bool is_padded =
      prefix.length < parameters_.frame_size && (!prefix.parity || data_frames == 1);
  const Bytes bytes = is_padded ? suspect.view().text() : suspect.view().shard();
  std::vector<Range> blanks;
  for (auto at = bytes.begin(); blanks.size() < most_runs;) {
    const auto begin = std::search_n(at, bytes.end(), least_run, 0);
    if (begin == bytes.end()) break;
    at = std::find_if(begin, bytes.end(), [](std::uint8_t byte) { return byte != 0; });
    blanks.push_back({static_cast<std::uint64_t>(begin - bytes.begin()),
                      static_cast<std::uint64_t>(at - begin)});
  }
  return blanks;
}

std::vector<Record> GroupRemains::heal(Checker& checker, const Volumes& volumes) {
  const Parameters& p = parameters_;
  const Prefix last = find_last_prefix();
  const unsigned data_frames = last.frame % p.group_data + 1;
  lay_out(data_frames);
  const auto is_damaged = [](const Slot& slot) { return slot.sound == nullptr; };
  const auto is_missing = [&](const Slot& slot) {
    return is_damaged(slot) && gather(slot.suspect.stored(), {}) < p.stride() / 2;
  };
  const auto parity_frames = static_cast<std::ptrdiff_t>(p.group_parity);
  if (std::ranges::count_if(slots_, is_damaged) <= parity_frames ||
      std::ranges::count_if(slots_, is_missing) > parity_frames) {
    return {};
  }
  cost_ += slots_.size() * p.stride();

  std::vector<FoundShard> shards;
  for (Slot& slot : slots_) {
    const auto place = static_cast<unsigned>(shards.size());
    const bool is_parity = place >= data_frames;
    const unsigned number = is_parity ? place - data_frames : place;
    if (slot.sound != nullptr) {
      const bool is_sound = checker.read_again(*slot.sound, volumes);
      shards.push_back({{number, slot.sound->view().shard().data()}, is_parity, !is_sound});
      continue;
    }
    Prefix prefix =
        place + 1 < data_frames ? last.of_full_frame(group_start(last.frame, p) + place, p) : last;
    if (is_parity) prefix.parity = static_cast<std::uint8_t>(number);
    fill(slot, prefix);
    shards.push_back({{number, slot.suspect.view().shard().data()},
                      is_parity,
                      true,
                      blanks_in(slot.suspect, data_frames)});
  }
  const auto passes_crc = [](const Slot& slot) {
    return frame_crc_matches(slot.sound != nullptr ? slot.sound->bytes : slot.suspect.bytes);
  };
  heal_columns(ReedSolomon(p.group_data, p.frame_size + tag_size), shards,
               [&](const FoundShard& shard) {
                 return passes_crc(slots_[static_cast<std::size_t>(&shard - shards.data())]);
               });

  std::vector<Record> healed;
  for (Slot& slot : slots_) {
    if (!slot.is_all_garbage || !passes_crc(slot)) continue;
    if (accept_frame(slot.suspect, p)) healed.push_back(std::move(slot.suspect));
  }
  return healed;
}

}  // namespace arc::detail
