#pragma once

#include <string>
#include <string_view>

#include "format/header.hpp"

// The line of text by which a person knows an archive. It is not the label of a compressed block.
namespace arc::detail {

inline constexpr std::size_t max_public_label_size = 256;

/// The description's first line for this label, or nothing for an empty one. Throws `Code::usage`
/// if it is too long or is not UTF-8.
std::string public_label_line(std::string_view label);

/// The label as UTF-8. It is empty unless the description starts with exactly the line that
/// `public_label_line` makes of it.
std::string public_label_of(const Header& header);

}  // namespace arc::detail
