#pragma once

#include "base/bytes.hpp"

// RFC 4648, section 4: padded, on one line, and with one spelling for each value.
namespace arc::detail {

std::string to_base64(Bytes bytes);
std::optional<ByteVector> from_base64(std::string_view text);
/// For secrets: decodes into `room`, in constant time, and gives the part that it filled.
std::optional<Bytes> from_base64(std::string_view text, MutableBytes room);

}  // namespace arc::detail
