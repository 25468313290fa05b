#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "os/posix/spawn.hpp"

// A keeper is a fork of this process that stands between it and a command. It can do what a library
// may not do to its host, such as handle SIGCHLD and adopt orphans, and it outlives a `kill -9`.
//
// Over a socket it reports two ints: the errno of starting the command, and then its wait status.
// If the socket closes, or SIGTERM comes, it stops the command as if ordered to.
namespace arc::os {

enum class KeeperOrder : char { end_input, release, stop };

/// How long a command may take to tidy up before it is killed.
inline constexpr std::chrono::seconds grace_period{3};

/// Asks again and again, and returns whether the answer was yes in time.
template <class Condition>
bool comes_true_within(std::chrono::seconds time, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + time;
  for (int pause = 1; !condition(); pause = std::min(2 * pause, 100)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
  }
  return true;
}

/// Call it right after `fork`, with all signals blocked. It holds `feed` open until `end_input`,
/// and kills a command that has one with no warning, lest it finish its work on a part of its
/// input.
[[noreturn]] void become_keeper(const Spawn& spawn, int line, std::optional<int> feed) noexcept;

}  // namespace arc::os
