#include "scan/group.hpp"

#include "parity/reed_solomon.hpp"

namespace arc::detail {
namespace {

class GroupRepair {
 public:
  GroupRepair(std::vector<Arrival>& group, const Parameters& parameters, const Prefix& last)
      : group_(group),
        parameters_(parameters),
        last_(last),
        first_(group_start(last.frame, parameters)),
        code_(parameters.group_data, parameters.frame_size + tag_size) {
    for (const Arrival& arrival : group) {
      (arrival.record.prefix.parity ? parity_ : data_).push_back(shard_of(arrival.record));
    }
    for (std::uint32_t number = 0; number <= last.frame - first_; ++number) {
      if (!holds(data_, number)) lost_.push_back(number);
    }
  }

  void run(Checker& checker) {
    if (lost_.size() > parity_.size()) return;
    Batch rebuilt;
    // A forged parity frame spoils whatever it helps to rebuild, so a key lets others be tried.
    for (std::size_t tries = 0; !rebuild_data(rebuilt, checker);) {
      if (++tries == parity_.size() || lost_.size() == parity_.size()) return;
      std::rotate(parity_.begin(), parity_.begin() + 1, parity_.end());
    }
    for (const Record& frame : rebuilt.records) data_.push_back(shard_of(frame));
    if (!rebuild_parity(rebuilt.records, checker.authenticates())) return;

    for (Record& frame : rebuilt.records) group_.push_back({Stretch(), std::move(frame), false});
    std::sort(group_.begin(), group_.end(), [&](const Arrival& first, const Arrival& second) {
      return place_of(first.record.prefix, parameters_) <
             place_of(second.record.prefix, parameters_);
    });
  }

 private:
  static bool holds(const std::vector<Shard>& shards, unsigned number) {
    return std::any_of(shards.begin(), shards.end(),
                       [&](const Shard& shard) { return shard.number == number; });
  }

  Shard shard_of(const Record& frame) const {
    const Prefix& prefix = frame.prefix;
    return {prefix.parity ? *prefix.parity : prefix.frame - first_, frame.view().shard().data()};
  }

  Record blank_frame(const Prefix& prefix) const {
    Record frame;
    frame.kind = Record::Kind::frame;
    frame.prefix = prefix;
    frame.mended = true;
    frame.allocate(parameters_.stride());
    encode_prefix(prefix, parameters_.id, frame.bytes.data());
    return frame;
  }

  bool rebuild_data(Batch& rebuilt, Checker& checker) const {
    if (lost_.empty()) return true;
    rebuilt.records.clear();
    std::vector<Shard> targets;
    for (const std::uint32_t number : lost_) {
      const std::uint32_t frame = first_ + number;
      rebuilt.records.push_back(
          blank_frame(frame == last_.frame ? last_ : last_.of_full_frame(frame, parameters_)));
      targets.push_back(shard_of(rebuilt.records.back()));
    }
    code_.rebuild(data_, std::span(parity_).first(lost_.size()), targets);
    for (const Record& frame : rebuilt.records) set_frame_crc(frame.bytes);
    checker.check(rebuilt);
    return std::all_of(rebuilt.records.begin(), rebuilt.records.end(),
                       [](const Record& frame) { return frame.is_data(); });
  }

  bool rebuild_parity(std::vector<Record>& rebuilt, bool data_is_authentic) {
    std::vector<Record> right;
    std::vector<Shard> targets;
    for (std::uint32_t number = 0; number < parameters_.group_parity; ++number) {
      Prefix prefix = last_;
      prefix.parity = static_cast<std::uint8_t>(number);
      targets.push_back(shard_of(right.emplace_back(blank_frame(prefix))));
    }
    code_.encode(data_, targets);
    for (const Record& frame : right) set_frame_crc(frame.bytes);

    for (Arrival& arrival : group_) {
      Record& found = arrival.record;
      if (!found.prefix.parity || same_bytes(found.bytes, right[*found.prefix.parity].bytes))
        continue;
      if (!data_is_authentic) return false;
      copy_bytes(right[*found.prefix.parity].bytes, found.bytes.data());
      found.mended = found.clues.forged = true;
    }
    for (unsigned number = 0; number < right.size(); ++number) {
      if (!holds(parity_, number)) rebuilt.push_back(std::move(right[number]));
    }
    return true;
  }

  std::vector<Arrival>& group_;
  const Parameters& parameters_;
  Prefix last_;
  std::uint32_t first_;
  ReedSolomon code_;
  std::vector<Shard> data_;
  std::vector<Shard> parity_;
  std::vector<std::uint32_t> lost_;
};

}  // namespace

void complete_group(std::vector<Arrival>& group, const Parameters& parameters, Checker& checker,
                    const Volumes& volumes, bool recompute) {
  const Prefix last = group.back().record.prefix.as_data();
  const bool size_is_known = last.ends_chunk() || (last.frame + 1) % parameters.group_data == 0;
  if (!size_is_known) return;
  const std::size_t data_frames = last.frame % parameters.group_data + 1;
  if (group.size() < data_frames) return;
  if (!recompute && group.size() == data_frames + parameters.group_parity) return;
  for (Arrival& arrival : group) {
    if (!checker.read_again(arrival.record, volumes)) return;
  }
  GroupRepair(group, parameters, last).run(checker);
}

}  // namespace arc::detail
