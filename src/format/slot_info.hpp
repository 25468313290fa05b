#pragma once

#include "arc/archive.hpp"
#include "format/header.hpp"

namespace arc::detail {

inline std::vector<SlotInfo> slot_info(const Header& header) {
  std::vector<SlotInfo> slots;
  for (const Slot& slot : header.slots) {
    SlotInfo& info = slots.emplace_back();
    info.number = slot.number;
    info.kind = slot.kind_name();
    info.known = slot.kind != Slot::Kind::unknown;
    info.passphrase = slot.kind == Slot::Kind::passphrase;
    if (info.known) info.salt = to_hex(slot.salt);
    if (info.passphrase) info.iterations = slot.stretching.iterations;
    if (info.passphrase && slot.stretching.uses_memory()) info.memory = slot.stretching.memory;
  }
  return slots;
}

}  // namespace arc::detail
