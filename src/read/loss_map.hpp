#pragma once

#include <map>
#include <mutex>

#include "arc/error.hpp"
#include "base/sizes.hpp"

namespace arc::detail {

/// The plaintext that is known to be lost, which is slow to find out again. Safe to share among
/// threads.
class LossMap {
 public:
  struct Loss {
    Range plaintext;
    Error cause;
  };

  void add(Range plaintext, const Error& cause) {
    constexpr std::size_t most_remembered = 16384;
    const std::lock_guard lock(mutex_);
    if (by_end_.size() == most_remembered) by_end_.erase(by_end_.begin());
    Loss& loss = by_end_.try_emplace(end_of(plaintext), Loss{plaintext, cause}).first->second;
    if (plaintext.offset < loss.plaintext.offset) loss.plaintext = plaintext;
  }

  std::optional<Loss> at(std::uint64_t offset) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(offset);
    if (found == by_end_.end() || offset < found->second.plaintext.offset) return std::nullopt;
    return found->second;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::uint64_t, Loss> by_end_;
};

}  // namespace arc::detail
