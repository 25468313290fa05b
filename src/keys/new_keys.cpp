#include "keys/new_keys.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
#include "format/age_file.hpp"
#include "format/parameters.hpp"
#include "keys/age_program.hpp"
#include "keys/bech32.hpp"
#include "keys/key_kinds.hpp"
#include "keys/key_lists.hpp"
#include "keys/material.hpp"
#include "keys/passphrase_text.hpp"
#include "keys/ssh_options.hpp"
#include "keys/symmetric_text.hpp"

namespace arc::detail {
namespace {

bool is_identity_text(std::string_view text) {
  const SecretText word = significant_part(text);
  return starts_in_any_case(view_of(word), "AGE-") && checked_bech32_prefix(view_of(word));
}

}  // namespace

void check_key_for_locking(const Key& key, const Context& context) {
  refuse_restricted_key(material_of(key).ssh_options, key.owner());
  if (key.kind() != Key::Kind::passphrase) return;
  const std::string_view text = material_of(key).text();
  if (is_public_key_line(text)) {
    throw Error(Code::usage, "the passphrase is a public key, which anybody may know",
                "encrypt to it with " + option::recipient + " or " + option::recipients_file);
  }
  if (is_symmetric_key_text(text)) {
    warn(context,
         "the passphrase is the text of a key file: only that very text, given as a passphrase, "
         "will open the archive, and " +
             option::key_file + " will not");
  } else if (is_identity_text(text)) {
    warn(context,
         "the passphrase is the text of an identity: only that very text, given as a passphrase, "
         "will open the archive, and " +
             option::identity_file + " will not");
  }
  if (has_unassigned_characters(text)) {
    warn(context,
         "the passphrase has a character that this system's Unicode does not know; other "
         "programs may normalise it differently, so keep it exactly as it is now");
  }
}

bool is_key_file_as_passphrase(const Key& key) {
  return key.kind() == Key::Kind::passphrase && is_symmetric_key_text(material_of(key).text());
}

void require_few_age_slots(const std::vector<Slot>& present, const Keys& added) {
  const auto more = std::count_if(added.begin(), added.end(), [](const Key& key) {
    return material_of(key).slot_kind() == Slot::Kind::age;
  });
  const auto count = more + std::ranges::count_if(present, needs_age);
  if (more == 0 || static_cast<std::size_t>(count) <= most_age_slots) return;
  throw Error(
      Code::unsupported,
      "an archive takes at most " + std::to_string(most_age_slots) +
          " post-quantum, SSH and plugin keys",
      "leave some out, or use keys from " + option::generate_identity + ", which do not count");
}

void warn_of_undone_post_quantum(const std::vector<Slot>& slots, const Context& context) {
  if (std::none_of(slots.begin(), slots.end(), std::mem_fn(&Slot::is_post_quantum))) return;
  std::string classical;
  for (const Slot& slot : slots) {
    if (!slot.takes_public_key() || slot.is_post_quantum()) continue;
    classical += (classical.empty() ? "slot " : ", ") + std::to_string(slot.number);
  }
  if (classical.empty()) return;
  warn(context, "a classical public key (" + classical +
                    ") undoes the post-quantum one: a quantum "
                    "computer needs to break only one slot");
}

std::uint64_t roomy_header_size(std::size_t needed, const std::vector<Slot>& slots) {
  // Enough for a post-quantum slot, or nine others.
  constexpr std::size_t least_room = 2560;
  std::size_t room_for_as_many_again = 0;
  for (const Slot& slot : slots) {
    if (slot.takes_public_key()) room_for_as_many_again += encode_slot(slot).size() + 1;
  }
  const std::size_t wanted = std::min(needed + room_for_as_many_again, max_header_size);
  return divide_up(std::max(needed + least_room, wanted), header_unit) * header_unit;
}

}  // namespace arc::detail
