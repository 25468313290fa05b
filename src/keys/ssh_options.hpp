#pragma once

#include <string>
#include <string_view>

// The options before a key in authorized_keys, as sshd(8) describes them.
namespace arc::detail {

/// Takes the text up to the next of `separators` off the front. As sshd has it, none counts between
/// quotes, and \" is no quote.
std::string_view take_unquoted_until(std::string_view& text, std::string_view separators);

bool names_an_authority(std::string_view options);
/// `Code::usage` if sshd would not let this key read what its account can, as of now.
void refuse_restricted_key(std::string_view options, const std::string& owner);

}  // namespace arc::detail
