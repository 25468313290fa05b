#pragma once

#include "arc/archive.hpp"
#include "format/age_file.hpp"
#include "format/header.hpp"

namespace arc::detail {

inline std::vector<SlotInfo> slot_info(const Header& header) {
  std::vector<SlotInfo> slots;
  for (const Slot& slot : header.slots) {
    SlotInfo& info = slots.emplace_back();
    info.number = slot.number;
    info.kind = slot.kind_name();
    info.known = slot.is_known();
    info.passphrase = slot.takes_passphrase();
    if (info.known) info.salt = to_hex(slot.salt);
    if (info.passphrase) info.iterations = slot.stretching.iterations;
    if (info.passphrase && slot.stretching.uses_memory()) info.memory = slot.stretching.memory;
    info.public_key = slot.takes_public_key();
    info.age_type = main_type_of(stanzas_of(slot.age_file));
    info.post_quantum = slot.is_post_quantum();
  }
  return slots;
}

}  // namespace arc::detail
