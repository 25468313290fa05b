#pragma once

#include "arc/context.hpp"
#include "arc/keys.hpp"
#include "format/slot.hpp"

// What is checked when keys lock, and never when they open: no archive may become unreadable.
namespace arc::detail {

/// Refuses a public key in place of a passphrase, and warns of other doubtful passphrases.
void check_key_for_locking(const Key& key, const Context& context);
bool is_key_file_as_passphrase(const Key& key);

/// Refuses more slots for age than a reader tries.
void require_few_age_slots(const std::vector<Slot>& present, const Keys& added);
/// Warns if a post-quantum slot stands beside one that a quantum computer would open.
void warn_of_undone_post_quantum(const std::vector<Slot>& slots, const Context& context);

/// The size of a header that needs so many bytes and has these slots, with room for later ones.
std::uint64_t roomy_header_size(std::size_t needed, const std::vector<Slot>& slots);

}  // namespace arc::detail
