#pragma once

#include "arc/writer.hpp"
#include "scan/read_session.hpp"
#include "write/session.hpp"

namespace arc::detail {

/// The only way to go on writing under a header that comes from storage. Anybody with a public key
/// can make a header that its identity opens, so this throws unless the file key is shown to be the
/// user's own. It also throws if one of `keys` could be mistaken for having locked the archive.
KeyedHeader adopt_header(const ReadSession& session, const Keys& keys,
                         const Destination& destination, const Context& context);

/// The slots of an adopted header that are for none of `keys`.
std::vector<Slot> slots_of_others(const ReadSession& session, const Keys& keys);

}  // namespace arc::detail
