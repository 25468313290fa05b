#pragma once

#include "arc/error.hpp"
#include "keys/slots.hpp"

namespace arc::detail {

/// Names one archive for life. Anyone can copy an archive's id, but this takes its file key.
using Fingerprint = ByteArray<32>;

Fingerprint fingerprint_of(const FileKey& file_key, const Parameters& parameters);

/// From 64 hex digits, in either case and with any space around them. All else is `Code::usage`.
Fingerprint parse_fingerprint(std::string_view text);

/// `Code::damaged` unless they are the same. `name` is the archive's.
void require_fingerprint(const Fingerprint& found, const Fingerprint& expected,
                         const std::string& name);

}  // namespace arc::detail
