#include "os/posix/tree_calls.hpp"

#include <dirent.h>
#include <unistd.h>

#include <memory>

namespace arc::os {

const bool visit_names_is_signal_safe = false;

int visit_names(int folder, const std::function<void(const char* name)>& visit) {
  Descriptor own(openat(folder, ".", folder_flags));
  const auto close_stream = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close_stream)> stream(
      !own ? nullptr : fdopendir(number_of(own)), close_stream);
  if (!stream) return errno;
  own.release();
  for (;;) {
    errno = 0;
    const dirent* const entry = readdir(stream.get());
    if (entry == nullptr) return errno;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(entry->d_name);
  }
}

int rename_unless_taken(int from, const char* name, int to, const char* new_name) {
  return look_and_rename(from, name, to, new_name);
}

}  // namespace arc::os
