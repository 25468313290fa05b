#pragma once

#include <cerrno>
#include <string>
#include <system_error>

#include "arc/context.hpp"
#include "arc/error.hpp"

namespace arc::detail {

/// "cannot write out.arc: No space left on device", from the action and a cause of <cerrno>.
Error system_failure(const std::string& action, int number, std::string hint = {});

inline Error system_failure(const std::string& action, std::error_code cause,
                            std::string hint = {}) {
  return system_failure(action, cause.value(), std::move(hint));
}

inline std::error_code cause_of(const Error& error) {
  return {error.system_error(), std::generic_category()};
}

/// Whether some bytes are lost, so that others may still be read.
inline bool is_loss(const Error& error) {
  return error.code() == Code::damaged || error.code() == Code::truncated;
}

inline void warn(const Context& context, const std::string& message) {
  if (context.on_warning) context.on_warning(message);
}

}  // namespace arc::detail
