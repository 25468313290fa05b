#include "scan/lookalikes.hpp"

#include "format/prefix.hpp"
#include "scan/header_search.hpp"
#include "scan/window.hpp"

namespace arc::detail {
namespace {

bool may_hold_chunk(const Object& object, std::uint32_t chunk) {
  const auto file = open_object(object);
  std::optional<Prefix> first;
  const bool has_header = search_headers(Volumes(*file), Reach::ends, [&](const HeaderCopy& copy) {
    ByteVector bytes(prefix_size);
    std::vector<Range> unreadable;
    read_around_faults(*file, copy.bytes.size(), bytes, unreadable);
    first = parse_prefix(bytes, copy.header.parameters);
    return true;
  });
  return has_header && (!first || first->chunk == chunk);
}

}  // namespace

std::set<std::uint32_t> find_lookalikes(const std::map<std::uint32_t, Object>& files) {
  constexpr std::uint32_t far = 100;
  std::set<std::uint32_t> lookalikes;
  std::uint32_t last = 0;
  for (const auto& [chunk, object] : files) {
    if (chunk - last > far && !may_hold_chunk(object, chunk)) {
      lookalikes.insert(chunk);
    } else {
      last = chunk;
    }
  }
  return lookalikes;
}

}  // namespace arc::detail
