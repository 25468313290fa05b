#pragma once

#include <deque>

#include "parity/columns.hpp"
#include "scan/checker.hpp"

namespace arc::detail {

/// A prefix, and the offset at which it was seen. That shows where the rest of its group lies.
struct GroupSighting {
  Prefix prefix;
  std::uint64_t offset = 0;
  bool is_sound = false;  ///< its frame has passed the CRC

  bool is_of(const Prefix& other, const Parameters& p) const;
  std::uint64_t start(const Parameters& p) const;
  /// As for a full group, unless the prefix shows that the chunk ends sooner.
  std::uint64_t end(const Parameters& p) const;
};

/// The stored bytes of one group, laid out as its frames, whether they are sound or not.
class GroupRemains {
 public:
  /// `waiting` is all that was stored from the group's first garbage on, and `passed` has the
  /// frames before that. Healing may change the bytes of garbage.
  GroupRemains(const Parameters& parameters, const GroupSighting& seen, std::vector<Record>& passed,
               std::deque<Record>& waiting);

  /// The frames that garbage has been healed into, in order. Each has passed its stored CRC: that
  /// the parity agrees proves nothing, as it does for zeros. What is left is for `complete_group`.
  std::vector<Record> heal(Checker& checker, const Volumes& volumes);
  /// About how many bytes that went through.
  std::uint64_t cost() const { return cost_; }

 private:
  struct Slot {
    Record* sound = nullptr;
    Record suspect;
    bool is_all_garbage = false;
  };

  Prefix find_last_prefix();
  void lay_out(std::size_t data_frames);
  std::uint64_t gather(Range stored, MutableBytes out) const;
  void fill(Slot& slot, const Prefix& prefix);
  std::vector<Range> blanks_in(const Record& suspect, std::size_t data_frames) const;

  const Parameters& parameters_;
  GroupSighting seen_;
  std::vector<Record*> sound_;
  std::deque<Record>& waiting_;
  std::vector<Slot> slots_;
  std::uint64_t cost_ = 0;
};

}  // namespace arc::detail
