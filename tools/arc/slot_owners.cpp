#include "slot_owners.hpp"

#include <algorithm>

#include "arc/rekey.hpp"

namespace arc::cli {

SlotOwners::SlotOwners(const Archive& archive, const Keys& keys, const Keys& listed,
                       const Context& context)
    : has_list_(!listed.empty()) {
  if (!has_list_) return;
  // What there is to warn of is told by the work that follows.
  const Context silent{.kdf_budget = context.kdf_budget};
  owners_ = slot_owners(archive, keys, listed, silent);
  for (const Key& key : listed) {
    const auto is_theirs = [&](const auto& entry) { return entry.second == key; };
    if (std::ranges::none_of(owners_, is_theirs)) without_slot_.push_back(key.owner());
  }
}

const Key* SlotOwners::owner_of(const SlotInfo& slot) const {
  const auto found = owners_.find(slot.number);
  return found == owners_.end() ? nullptr : &found->second;
}

bool SlotOwners::is_unlisted(const SlotInfo& slot) const {
  return has_list_ && (slot.public_key || !slot.known) && !owners_.contains(slot.number);
}

std::string SlotOwners::whose(const SlotInfo& slot) const {
  if (const Key* const owner = owner_of(slot)) return ", of " + owner->owner();
  return is_unlisted(slot) ? ", of NOBODY LISTED" : "";
}

}  // namespace arc::cli
