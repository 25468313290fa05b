#pragma once

#include <cerrno>
#include <string>

#include "arc/context.hpp"
#include "arc/error.hpp"

namespace arc::detail {

/// "cannot write out.arc: No space left on device", from the action and an errno.
Error system_failure(const std::string& action, int number = errno, std::string hint = {});

/// Whether some bytes are lost, so that others may still be read.
inline bool is_loss(const Error& error) {
  return error.code() == Code::damaged || error.code() == Code::truncated;
}

inline void warn(const Context& context, const std::string& message) {
  if (context.on_warning) context.on_warning(message);
}

}  // namespace arc::detail
