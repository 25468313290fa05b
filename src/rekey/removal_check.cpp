#include "rekey/removal_check.hpp"

#include "base/errors.hpp"
#include "format/age_file.hpp"
#include "keys/age_program.hpp"

namespace arc::detail {
namespace {

/// One token may have a recipient of its plugin's own, and another that begins with age1tag.
bool may_be_other_name_of_token(const Slot& slot, const KeyMaterial& recipient) {
  const std::string type = main_type_of(stanzas_of(slot.age_file));
  if (type == "X25519" || type == "mlkem768x25519" || type.starts_with("ssh-")) return false;
  const bool is_tagged =
      recipient.text().starts_with("age1tag1") || recipient.text().starts_with("age1tagpq1");
  return is_tagged != type.ends_with("p256tag");
}

/// Why a slot whose salt does not name the recipient may be theirs all the same, or nothing.
std::string doubt_about(const Slot& slot, const Key& recipient, bool had_slot,
                        const FileKey& file_key) {
  if (!slot.is_known()) return "it is of a kind that needs a newer arc";
  if (!needs_age(slot) || !age_may_be_for(slot.age_file, recipient)) return {};
  if (hides_its_owner(slot, file_key)) {
    return "it was made with a plugin's identity, and does not show whose it is";
  }
  const KeyMaterial& material = material_of(recipient);
  if (material.family == KeyFamily::post_quantum) return {};
  if (material.family != KeyFamily::plugin) return "it was made for another key, yet may fit";
  if (had_slot || !may_be_other_name_of_token(slot, material)) return {};
  return "it may be for the same token, under its other public key";
}

}  // namespace

void require_shut_out(const Key& recipient, const std::vector<Slot>& left,
                      const std::vector<Header>& generations, const FileKey& file_key,
                      const Context& context) {
  const auto is_theirs = [&](const Slot& slot) {
    return slot_is_for(slot, recipient, file_key, generations.front().parameters.id);
  };
  const bool had_slot = std::ranges::any_of(generations, [&](const Header& header) {
    return std::ranges::any_of(header.slots, is_theirs);
  });
  for (const Slot& slot : left) {
    if (is_theirs(slot)) {
      throw Error(Code::usage, recipient.owner() + " is both to be added and to be removed",
                  "nothing was changed; leave it out of one of the two");
    }
    const std::string doubt = doubt_about(slot, recipient, had_slot, file_key);
    if (doubt.empty()) continue;
    throw Error(Code::usage,
                "cannot tell whether slot " + std::to_string(slot.number) + " is for " +
                    recipient.owner() + ": " + doubt,
                "nothing was changed; remove that slot too with KeyChanges::remove, or remove by "
                "number alone; arc::info() with an identity shows which slot that opens");
  }
  if (!had_slot) warn(context, "there is no slot for " + recipient.owner());
}

}  // namespace arc::detail
