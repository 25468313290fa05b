#pragma once

#include "keys/slots.hpp"

namespace arc::detail {

/// `Code::usage` if any slot that is `left` is this recipient's, or may be. It warns if the
/// recipient had no slot in the archive's `generations` either.
void require_shut_out(const Key& recipient, const std::vector<Slot>& left,
                      const std::vector<Header>& generations, const FileKey& file_key,
                      const Context& context);

/// `Code::usage` if the key of a slot that goes by its number is seen to keep another. It warns if
/// one of the `keys` in use is left with none.
void check_removed_slots(const Header& before, const Header& after,
                         const std::vector<unsigned>& numbers, const FileKey& file_key,
                         const Keys& keys, const Context& context);

}  // namespace arc::detail
