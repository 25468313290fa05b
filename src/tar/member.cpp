#include "tar/member.hpp"

namespace arc::tar {

std::string path_of(std::string_view name) {
  std::string path;
  path.reserve(name.size());
  while (!name.empty()) {
    const std::string_view part = take_until(name, '/');
    if (part.empty() || part == ".") continue;
    if (!path.empty()) path += '/';
    path += part;
  }
  return path;
}

bool climbs(std::string_view path) {
  return path == ".." || path.starts_with("../") || path.ends_with("/..") ||
         path.find("/../") != std::string_view::npos;
}

bool links_to_itself(const Member& member) {
  return member.kind == Kind::hard_link && path_of(member.link) == path_of(member.name);
}

}  // namespace arc::tar
