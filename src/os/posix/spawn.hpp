#pragma once

#include <spawn.h>

#include "arc/error.hpp"
#include "os/child.hpp"

namespace arc::os {

/// A call of posix_spawn, made ready so that it allocates nothing. The program gets clean signals.
class Spawn {
 public:
  Spawn(std::vector<std::string> words, const Launch& launch);
  Spawn(const Spawn&) = delete;
  Spawn& operator=(const Spawn&) = delete;
  ~Spawn();

  const std::string& name() const { return words_.front(); }
  /// Does nothing for -1.
  void give(int descriptor, int as);
  void use_own_process_group();
  /// Returns 0, or an errno for `failure`.
  int start(pid_t& id) const noexcept;
  Error failure(int number) const;

 private:
  std::vector<std::string> words_, environment_;
  std::vector<char*> word_pointers_, environment_pointers_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace arc::os
