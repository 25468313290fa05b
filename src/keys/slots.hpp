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
/// Runs the slot's KDF whatever it costs: check the budget first.
std::optional<FileKey> open_slot(const Slot& slot, const Key& key, const ArchiveId& id);
/// Whether the slot was made for this key. Unlike `open_slot`, it also answers for a recipient.
bool slot_is_for(const Slot& slot, const Key& key, const FileKey& file_key, const ArchiveId& id);

std::uint64_t cost_of(const std::vector<Slot>& slots);
/// For writers: an archive that its own maker could not open is `Code::usage`.
void require_affordable(std::uint64_t cost, const Context& context);

/// Sets the header's HMAC.
void sign_header(Header& header, const FileKey& file_key);
bool header_is_authentic(const Header& header, const FileKey& file_key);

}  // namespace arc::detail
