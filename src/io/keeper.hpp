#pragma once

#include <chrono>
#include <optional>

#include "io/launch.hpp"

// A keeper is a fork of this process that stands between it and a command. It can do what a library
// may not do to its host, such as handle SIGCHLD and adopt orphans, and it outlives a `kill -9`.
//
// Over a socket it reports two ints: the errno of starting the command, and then its wait status.
// If the socket closes, or SIGTERM comes, it stops the command as if ordered to.
namespace arc::detail {

enum class KeeperOrder : char { end_input, release, stop };

/// How long a command may take to tidy up before it is killed.
inline constexpr std::chrono::seconds grace_period{3};

/// Call it right after `fork`, with all signals blocked. It holds `feed` open until `end_input`,
/// and kills a command that has one with no warning, lest it finish its work on a part of its
/// input.
[[noreturn]] void become_keeper(const Launch& launch, int line, std::optional<int> feed) noexcept;

}  // namespace arc::detail
