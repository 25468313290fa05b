#pragma once

#include "arc/context.hpp"
#include "arc/keys.hpp"
#include "format/slot.hpp"

// How hard passphrases are stretched, and what that may cost.
namespace arc::detail {

/// Fills in what is unset: from `present` unless a KDF is named, and otherwise from the defaults.
/// Values that the format does not allow are `Code::usage`.
Stretching stretching_for(const KdfOptions& options, const std::optional<Stretching>& present = {});
bool is_weak(const Stretching& stretching);
void warn_if_weak(const Stretching& stretching, const Context& context);

std::uint64_t cost_of(const std::vector<Slot>& slots);
/// For writers: an archive that its own maker could not open is `Code::usage`.
void require_affordable(std::uint64_t cost, const Context& context);

}  // namespace arc::detail
