#pragma once

#include <sys/types.h>

#include <array>

#include "arc/io.hpp"

// What the code in posix/ does better with a call of Linux. Like system calls, these return -1 and
// set errno.
namespace arc::os {

/// Both ends are closed on exec.
int open_pipe(std::array<int, 2>& ends);
/// Reads what a pipe holds now. A result of 0 does not prove the end.
ssize_t read_without_waiting(int descriptor, MutableBytes out);
/// A nameless file for a little text.
int open_scratch_file();
/// Gives `descriptor` the access control list of `path`, or none if that has none.
int copy_access_list(const char* path, int descriptor);
void prefer_huge_pages(void* memory, std::size_t size);

pid_t own_task();
/// A thread that was joined still counts against the limits for a moment.
void await_task_release(pid_t task);

}  // namespace arc::os
