#pragma once

#include <sys/types.h>

#include <array>
#include <vector>

// What only Linux offers for running other programs, on the terms of platform.hpp.
namespace arc::detail::platform {

/// A nameless file that is never on a disk, and that only its owner may open.
int open_memory_file();
/// Both ends are closed on exec.
int open_socket_pair(std::array<int, 2>& ends);
void close_descriptors_from(int first);

/// Makes this process the parent of those of its descendants that lose theirs.
void adopt_orphans();
/// For `ps`, and so that `killall` tells a fork from its parent.
void rename_process(const char* name);

struct ProcessStatus {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  bool runs = false;  ///< or sleeps, but is neither stopped nor dead
};

bool can_list_processes();
std::vector<ProcessStatus> list_processes();

}  // namespace arc::detail::platform
