#pragma once

#include <sys/types.h>

#include <array>
#include <vector>

// What only Linux does well for processes. Elsewhere each falls back on POSIX, or does nothing.
namespace arc::os {

/// A nameless file that is never on a disk, and that only its owner may open.
int open_memory_file();
/// Both ends are closed on exec.
int open_socket_pair(std::array<int, 2>& ends);
/// False if that has to be done one by one.
bool close_descriptors_from(int first);
/// Unlike a limit, this holds when cores are piped to a collector, and children do not inherit it.
bool make_undumpable();
/// Makes this process the parent of those of its descendants that lose theirs. The name is for
/// `ps`, and so that `killall` tells a fork from its parent.
void adopt_orphans(const char* new_name);

struct ProcessStatus {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  bool runs = false;  ///< or sleeps, but is neither stopped nor dead
};

bool can_list_processes();
std::vector<ProcessStatus> list_processes();

}  // namespace arc::os
