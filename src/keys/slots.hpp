#pragma once

#include <optional>

#include "crypto/guarded.hpp"
#include "format/header.hpp"
#include "keys/stretching.hpp"

namespace arc::detail {

/// The 32 random bytes from which all of an archive's keys come.
using FileKey = GuardedBytes;
FileKey new_file_key();

/// `stretching` counts only for a passphrase.
Slot make_slot(const Key& key, const Stretching& stretching, const FileKey& file_key,
               const ArchiveId& id);
/// Makes an identity's slot anew, so that it shows that the identity's holder drew the file key.
/// Only the writer that drew it may do so, and only once the parameters are final. An identity
/// whose text is not itself the secret, such as a plugin's, makes no mark.
void put_owners_mark(Slot& slot, const Key& identity, const FileKey& file_key,
                     const Parameters& parameters);
bool bears_owners_mark(const Header& header, const Key& identity, const FileKey& file_key);
/// Runs the slot's KDF whatever it costs: check the budget first. It may run age, and throws
/// `SlotRefused` if that fails for this slot alone.
std::optional<FileKey> open_slot(const Slot& slot, const Key& key, const ArchiveId& id);
/// Whether the slot holds this file key for this key. It also answers for a recipient.
bool slot_is_for(const Slot& slot, const Key& key, const FileKey& file_key, const ArchiveId& id);
/// Whether it was made with a plugin's identity that did not show its recipient.
bool hides_its_owner(const Slot& slot, const FileKey& file_key);
/// Such as "a passphrase", for messages.
std::string key_needed_for(const Slot& slot);

/// Sets the header's HMAC.
void sign_header(Header& header, const FileKey& file_key);
bool header_is_authentic(const Header& header, const FileKey& file_key);

}  // namespace arc::detail
