#pragma once

#include "base/options.hpp"
#include "format/header.hpp"
#include "volume/volumes.hpp"

// What shows, without a key, that writing a header would undo a rekey.
namespace arc::detail {

/// A slot of `header` that a rekey has removed from `other`, as far as the two show it.
std::optional<unsigned> slot_removed_in(const Header& other, const Header& header);

/// Whether what is legible of a damaged copy was written with other slots than `header`.
bool shows_other_slots(Bytes remains, const Header& header);
/// For an archive that has no intact header copy: whether any damaged one shows a rekey that did
/// not lead to `header`. It reads the whole archive.
bool remains_show_rekey(Volumes& volumes, const Header& header);
/// The hint for when they do.
inline std::string header_is_outdated() {
  return "give " + option::header +
         " one that was saved since; failing that, decrypt with this one and encrypt again";
}

}  // namespace arc::detail
