#include "os/posix/process_calls.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {
namespace {

/// From "ID (NAME) STATE PARENT GROUP SESSION ...", where NAME may hold anything.
std::optional<ProcessStatus> status_in_proc(const std::string& name) {
  const Descriptor file(::open(("/proc/" + name + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> text{};
  const ssize_t count = file ? ::read(file.get(), text.data(), text.size()) : 0;
  std::string_view rest(text.data(), std::max<ssize_t>(count, 0));
  const std::size_t name_end = rest.rfind(") ");
  if (name_end == std::string_view::npos) return std::nullopt;
  std::string_view start = rest;
  rest.remove_prefix(name_end + 2);
  const auto number = [](std::string_view& fields) {
    return detail::whole_number<pid_t>(detail::take_until(fields, ' ')).value_or(0);
  };
  ProcessStatus status{.id = number(start)};
  status.runs = detail::take_until(rest, ' ').find_first_of("TtZX") == std::string_view::npos;
  status.parent = number(rest);
  number(rest);
  status.session = number(rest);
  return status;
}

}  // namespace

int open_memory_file() {
  const int file = ::memfd_create("arc", MFD_CLOEXEC);
  // ssh-keygen refuses a key that others can read.
  if (file >= 0) ::fchmod(file, S_IRUSR | S_IWUSR);
  return file;
}

int open_socket_pair(std::array<int, 2>& ends) {
  return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
}

bool close_descriptors_from(int first) {
  return ::close_range(first, ~0U, 0) == 0;
}

bool make_undumpable() {
  return ::prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0;
}

void adopt_orphans(const char* new_name) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  ::prctl(PR_SET_NAME, new_name, 0, 0, 0);
}

bool can_list_processes() {
  // A /proc from another namespace has other numbers.
  const auto self = status_in_proc("self");
  return self && self->id == ::getpid();
}

std::vector<ProcessStatus> list_processes() {
  std::vector<ProcessStatus> processes;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir("/proc"), ::closedir);
  if (!folder || !can_list_processes()) return processes;
  while (const dirent* entry = ::readdir(folder.get())) {
    const std::string name = static_cast<const char*>(entry->d_name);
    if (!detail::whole_number<pid_t>(name)) continue;
    if (const auto status = status_in_proc(name)) processes.push_back(*status);
  }
  return processes;
}

}  // namespace arc::os
