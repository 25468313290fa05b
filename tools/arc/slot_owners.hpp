#pragma once

#include <map>
#include <string>
#include <vector>

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/keys.hpp"

namespace arc::cli {

/// An archive's slots, matched with a list of public keys.
class SlotOwners {
 public:
  /// One of `keys` must open the archive, unless none is `listed`.
  SlotOwners(const Archive& archive, const Keys& keys, const Keys& listed, const Context& context);

  bool has_list() const { return has_list_; }
  /// Null unless it is listed.
  const Key* owner_of(const SlotInfo& slot) const;
  /// Such as ", of ann@laptop (line 2 of staff)". It may be nothing.
  std::string whose(const SlotInfo& slot) const;
  /// Whether it may be for a public key, and is for none on the list.
  bool is_unlisted(const SlotInfo& slot) const;
  /// The owners of the listed keys that have no slot.
  const std::vector<std::string>& without_slot() const { return without_slot_; }

 private:
  bool has_list_;
  std::map<unsigned, Key> owners_;
  std::vector<std::string> without_slot_;
};

}  // namespace arc::cli
