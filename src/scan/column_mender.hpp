#pragma once

#include <functional>

#include "scan/checker.hpp"
#include "scan/group_remains.hpp"

namespace arc::detail {

/// Turns garbage back into frames, where a group has more damaged frames than parity. Records pass
/// straight through until there is garbage. From there on they wait for the end of their group.
class ColumnMender {
 public:
  using Output = std::function<void(Record)>;

  ColumnMender(const Parameters& parameters, const Volumes& volumes, Checker& checker,
               Output output)
      : parameters_(parameters), volumes_(volumes), checker_(checker), output_(std::move(output)) {}

  /// Takes records that were checked, in their stored order.
  void add(Record record);

 private:
  void sight(const Prefix& prefix, std::uint64_t offset, bool is_sound);
  void keep(Record record);
  void settle();
  void put_in_place(Record frame);
  void pass_until(std::uint64_t offset);

  const Parameters& parameters_;
  const Volumes& volumes_;
  Checker& checker_;
  Output output_;

  std::optional<GroupSighting> group_;
  std::vector<Record> passed_;  ///< copies of the group's frames that have gone on
  std::deque<Record> waiting_;  ///< with no gap between them
  std::uint64_t seen_ = 0;      ///< stored bytes
  std::uint64_t spent_ = 0;     ///< bytes gone through to heal them
};

}  // namespace arc::detail
