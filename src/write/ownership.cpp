#include "write/ownership.hpp"

#include "base/options.hpp"
#include "keys/fingerprint.hpp"

namespace arc::detail {
namespace {

/// Whether only a holder of the key can make a slot for it.
bool locks_with_a_secret(const Key& key) {
  return key.kind() == Key::Kind::passphrase || key.kind() == Key::Kind::symmetric;
}

/// An identity is taken as meant only to open the archive, and any other key as meant to lock it.
void require_slots_for(const Keys& keys, const KeyedHeader& stored, const Context& context) {
  if (keys.size() == 1) return;  // it has opened the header
  const std::vector<Slot>& slots = stored.header.slots;
  for (const Key& key : keys) {
    if (!locks_with_a_secret(key) && key.kind() != Key::Kind::recipient) continue;
    if (key.kind() == Key::Kind::passphrase) require_affordable(cost_of(slots), context);
    const auto is_for_key = [&](const Slot& slot) {
      return slot_is_for(slot, key, stored.key, stored.header.parameters.id);
    };
    if (std::any_of(slots.begin(), slots.end(), is_for_key)) continue;
    throw Error(
        Code::usage, "one of the keys given has no slot in the header that is being used",
        "nothing was written; leave that key out, and add it afterwards with " + option::rekey);
  }
}

/// Holds only after `require_slots_for`, which finds this very file key in each secret's slot.
bool shows_ownership(const Key& key, const KeyedHeader& stored) {
  if (key.kind() == Key::Kind::identity) return bears_owners_mark(stored.header, key, stored.key);
  return locks_with_a_secret(key);
}

// No refusal here may print the fingerprint that it found: the user would pass that, and prove
// nothing.
Error not_shown_to_be_own(const std::string& name, const Destination& destination) {
  return {Code::usage,
          "the header of " + name +
              " may not be yours: anybody with the public key could have made it, to read what is "
              "written next",
          "nothing was written; give " + option::resume_expect +
              " the fingerprint that was told when the archive was begun, or start again with " +
              (destination.resume ? option::overwrite + " in place of " + option::resume
                                  : spelled(option::plan_chunks))};
}

}  // namespace

KeyedHeader adopt_header(const ReadSession& session, const Keys& keys,
                         const Destination& destination, const Context& context) {
  KeyedHeader stored{session.copy().header, FileKey(session.key()->bytes())};
  const std::string& name = session.volumes().name();
  if (destination.expect && parse_fingerprint(*destination.expect) !=
                                fingerprint_of(stored.key, stored.header.parameters)) {
    throw Error(
        Code::damaged, name + " is not the expected archive",
        "nothing was written; it has been replaced, or the fingerprint is that of another archive");
  }
  require_slots_for(keys, stored, context);
  const auto shows = [&](const Key& key) { return shows_ownership(key, stored); };
  if (!destination.expect && std::none_of(keys.begin(), keys.end(), shows)) {
    throw not_shown_to_be_own(name, destination);
  }
  return stored;
}

std::vector<Slot> slots_of_others(const ReadSession& session, const Keys& keys) {
  std::vector<Slot> others;
  for (const Slot& slot : session.copy().header.slots) {
    const auto fits = [&](const Key& key) {
      return slot_is_for(slot, key, *session.key(), session.parameters().id);
    };
    if (slot.number == session.opened_slot()) continue;
    if (!slot.is_known() || std::none_of(keys.begin(), keys.end(), fits)) others.push_back(slot);
  }
  return others;
}

}  // namespace arc::detail
