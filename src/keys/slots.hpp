#pragma once

#include <optional>

#include "arc/context.hpp"
#include "arc/keys.hpp"
#include "crypto/guarded.hpp"
#include "format/header.hpp"

namespace arc::detail {

/// The 32 random bytes from which all of an archive's keys come.
using FileKey = GuardedBytes;
FileKey new_file_key();

/// Fills in what is unset: from `present` unless a KDF is named, and otherwise from the defaults.
/// Values that the format does not allow are `Code::usage`.
Stretching stretching_for(const KdfOptions& options, const std::optional<Stretching>& present = {});
bool is_weak(const Stretching& stretching);
void warn_if_weak(const Stretching& stretching, const Context& context);

/// `stretching` counts only for a passphrase.
Slot make_slot(const Key& key, const Stretching& stretching, const FileKey& file_key,
               const ArchiveId& id);
/// Makes an X25519 identity's slot anew, so that it shows that the identity's holder drew the file
/// key. Only the writer that drew it may do so, and only once the parameters are final.
void put_owners_mark(Slot& slot, const Key& identity, const FileKey& file_key,
                     const Parameters& parameters);
bool bears_owners_mark(const Header& header, const Key& identity, const FileKey& file_key);
/// Runs the slot's KDF whatever it costs: check the budget first.
std::optional<FileKey> open_slot(const Slot& slot, const Key& key, const ArchiveId& id);
/// Whether the slot holds this file key for this key. It also answers for a recipient.
bool slot_is_for(const Slot& slot, const Key& key, const FileKey& file_key, const ArchiveId& id);

std::uint64_t cost_of(const std::vector<Slot>& slots);
/// For writers: an archive that its own maker could not open is `Code::usage`.
void require_affordable(std::uint64_t cost, const Context& context);

/// Sets the header's HMAC.
void sign_header(Header& header, const FileKey& file_key);
bool header_is_authentic(const Header& header, const FileKey& file_key);

}  // namespace arc::detail
