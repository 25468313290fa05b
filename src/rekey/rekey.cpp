#include "arc/rekey.hpp"

#include "base/access.hpp"
#include "base/errors.hpp"
#include "format/slot_info.hpp"
#include "rekey/copy_census.hpp"
#include "rekey/slot_changes.hpp"
#include "repair/updater.hpp"
#include "scan/read_session.hpp"

namespace arc {
namespace detail {
namespace {

/// A header that was given apart is about to replace the archive's own, and may have another past.
void check_header_given_apart(const std::vector<Header>& generations, const CopyCensus& census,
                              const Context& context) {
  const Header& given = generations.front();
  if (generations.size() == 1 || census.has_copy_of(given)) return;
  const Header& own = generations[1];
  if (own.generation == given.generation) {
    throw Error(
        Code::usage, "the header given and the archive's own were rekeyed apart",
        "nothing was changed; leave out OpenOptions::header, and give a key of the archive's own");
  }
  for (const Slot& slot : own.slots) {
    if (std::find(given.slots.begin(), given.slots.end(), slot) != given.slots.end()) continue;
    warn(context, "the header given is newer, and lacks the archive's own slot " +
                      std::to_string(slot.number) + ", which goes");
  }
}

}  // namespace
}  // namespace detail

RekeyReport rekey(const Archive& archive, const Keys& keys, const KeyChanges& changes,
                  const Context& context) {
  const detail::ArchiveStorage& storage = detail::Access::storage(archive);
  const std::string& name = storage.volumes().name();
  detail::Updater updater(storage.volumes(), "write the new header to a file with arc::rekey_to()");
  detail::CopyCensus census(storage);

  detail::Unlocker unlocker(keys, context.kdf_budget);
  auto file_key = census.unlock(unlocker);
  // An interrupted run may have left the old key in no intact copy.
  const bool needs_new_key = !file_key && !unlocker.opened_slot() && changes.replacement &&
                             changes.replacement->kind() != Key::Kind::recipient;
  if (needs_new_key) {
    detail::Unlocker with_new_key({*changes.replacement}, context.kdf_budget);
    file_key = census.unlock(with_new_key);
  }
  if (!file_key) throw unlocker.failure(name);
  require_own_key(storage, *file_key);

  const auto generations = census.authenticate(*file_key);
  const detail::Header& newest = generations.front();
  if (newest.parameters != storage.parameters()) {
    throw Error(Code::damaged, name + ": its first header copy has been tampered with",
                "nothing was changed; give an intact header with OpenOptions::header");
  }
  detail::check_header_given_apart(generations, census, context);
  const bool unfinished = !census.differing_from(newest).empty();
  if (needs_new_key && newest.generation == 1) throw unlocker.failure(name);
  const detail::Header header = apply_key_changes(generations, unfinished || needs_new_key,
                                                  *file_key, keys, changes, context);
  if (needs_new_key && header != newest) throw unlocker.failure(name);
  if (needs_new_key && !unfinished) {
    detail::warn(context, "the old key does not open " + name + ", and the new one already does");
  }

  const detail::ByteVector bytes = encode_header(header);
  const auto places = census.differing_from(header);
  for (const detail::CopyCensus::Copy& copy : places) {
    updater.patch(copy.at, bytes, copy.crc);
    updater.sync();
  }
  return {slot_info(header), header.generation, places.size()};
}

RekeyReport rekey_to(Sink& header, const Archive& archive, const Keys& keys,
                     const KeyChanges& changes, const Context& context) {
  const detail::ReadSession session(archive, &keys, context);
  const detail::Header changed =
      apply_key_changes({session.copy().header}, false, *session.key(), keys, changes, context);
  header.write(encode_header(changed));
  return {slot_info(changed), changed.generation, 1};
}

std::map<unsigned, Key> slot_owners(const Archive& archive, const Keys& keys,
                                    const Keys& recipients, const Context& context) {
  const detail::ReadSession session(archive, &keys, context);
  const detail::Header& header = session.copy().header;
  std::map<unsigned, Key> owners;
  for (const Key& recipient : recipients) {
    if (recipient.kind() != Key::Kind::recipient) {
      throw Error(Code::usage, "only a public key can be named as a slot's owner");
    }
    for (const detail::Slot& slot : header.slots) {
      if (slot_is_for(slot, recipient, *session.key(), header.parameters.id))
        owners.emplace(slot.number, recipient);
    }
  }
  return owners;
}

}  // namespace arc
