#include "os/walk.hpp"

#ifdef __linux__

#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "os/posix/descriptor.hpp"
#include "os/posix/tree_calls.hpp"

namespace arc::os {
namespace {

/// Calls `get` for the size, and then for the bytes. Nothing if that fails, and errno tells why.
template <class Get>
std::optional<std::string> sized_text(const Get& get) {
  for (;;) {
    const ssize_t size = get(nullptr, 0);
    if (size < 0) return std::nullopt;
    std::string text(static_cast<std::size_t>(size), '\0');
    const ssize_t got = size == 0 ? 0 : get(text.data(), text.size());
    if (got >= 0) return text.substr(0, static_cast<std::size_t>(got));
    if (errno != ERANGE) return std::nullopt;
  }
}

// The attribute is laid out as in <linux/posix_acl_xattr.h>.
std::vector<AclEntry> acl_in_xattr(const std::string& value) {
  const auto number_at = [&](std::size_t offset, std::size_t size) {
    std::uint64_t number = 0;
    while (size-- > 0) number = number << 8 | static_cast<std::uint8_t>(value[offset + size]);
    return number;
  };
  std::vector<AclEntry> acl;
  for (std::size_t at = 4; at + 8 <= value.size(); at += 8) {
    const auto tag = static_cast<AclEntry::Tag>(number_at(at, 2));
    const bool has_id = tag == AclEntry::Tag::user || tag == AclEntry::Tag::group;
    acl.push_back(
        {tag, has_id ? number_at(at + 4, 4) : 0, static_cast<std::uint8_t>(number_at(at + 2, 2))});
  }
  return acl;
}

template <class List, class Get>
NodeAttributes read_attributes(const List& list, const Get& get) {
  NodeAttributes found;
  const auto names = sized_text(list);
  if (!names && errno == ENOTSUP) return found;
  if (!names) throw tree_error("list its attributes");
  for (std::size_t at = 0; at < names->size();) {
    std::string name(names->data() + at);
    at += name.size() + 1;
    auto value =
        sized_text([&](char* out, std::size_t size) { return get(name.c_str(), out, size); });
    const int failure = errno;
    if (!value && (failure == ENODATA || failure == ENOTSUP)) continue;
    if (!value) throw tree_error("read its attribute " + name, failure);
    if (name == "system.posix_acl_access") {
      found.access_acl = acl_in_xattr(*value);
    } else if (name == "system.posix_acl_default") {
      found.default_acl = acl_in_xattr(*value);
    } else {
      found.xattrs.emplace_back(std::move(name), std::move(*value));
    }
  }
  std::ranges::sort(found.xattrs);
  return found;
}

NodeAttributes attributes_at(const std::string& path) {
  return read_attributes(
      [&](char* out, std::size_t size) { return llistxattr(path.c_str(), out, size); },
      [&](const char* name, char* out, std::size_t size) {
        return lgetxattr(path.c_str(), name, out, size);
      });
}

}  // namespace

NodeAttributes Node::attributes() const {
  const int file = number_of(file_);
  return read_attributes([&](char* out, std::size_t size) { return flistxattr(file, out, size); },
                         [&](const char* name, char* out, std::size_t size) {
                           return fgetxattr(file, name, out, size);
                         });
}

// The way through /proc holds however deep the folder is, and wherever it is moved. A chroot may
// lack it.
NodeAttributes Node::attributes_of(const std::string& name, const std::string& path) const {
  static const bool has_proc = access("/proc/self/fd", X_OK) == 0;
  const int folder = number_of(file_);
  return attributes_at(has_proc && folder != AT_FDCWD ? path_in_proc(folder) + "/" + name : path);
}

}  // namespace arc::os

#endif
