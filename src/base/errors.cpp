#include "base/errors.hpp"

#include <system_error>

namespace arc {

Error::Error(Code code, const std::string& message, std::string hint,
             std::optional<std::uint64_t> position, int system_error)
    : std::runtime_error(message),
      code_(code),
      hint_(std::move(hint)),
      position_(position),
      system_error_(system_error) {}

Error detail::system_failure(const std::string& action, int number, std::string hint) {
  bool lacks_room = number == ENOSPC;
#ifdef EDQUOT
  lacks_room |= number == EDQUOT;
#endif
  if (hint.empty() && lacks_room) hint = "free some space, or write somewhere else";
  const std::string cause = std::generic_category().message(number);
  return {Code::io, "cannot " + action + ": " + cause, std::move(hint), {}, number};
}

}  // namespace arc
